// What Mule's plug-in modules add to DataWeave.
import type { HostFunction } from '../../dataweave/script.ts';
import { toJs, toText } from '../../formats/index.ts';
import { parseDocument, selectTexts, xmlTextOf } from '../../formats/xml/dom.ts';
import { DataError } from '../../values/data-error.ts';
import { DwObject } from '../../values/object.ts';
import { untag } from '../../values/tagged.ts';
import type { Value } from '../../values/value.ts';

function xpath([path, content, variables = null, namespaces = null]: readonly Value[]): string[] {
  if (untag(content!) instanceof DwObject) {
    throw new DataError('XmlModule::xpath needs the XML as text or bytes, such as payload.^raw');
  }
  const declared = (toJs(namespaces) ?? []) as { prefix: string; uri: string }[];
  const prefixes = new Map(declared.map(({ prefix, uri }) => [prefix, uri]));
  const document = parseDocument(xmlTextOf(content!));
  return selectTexts(toText(path!), document, prefixes, toJs(variables) as Record<string, unknown> | null);
}

export const MODULE_FUNCTIONS: ReadonlyMap<string, HostFunction> = new Map([
  ['XmlModule::xpath', { minArguments: 2, maxArguments: 4, call: (_, args) => xpath(args) }],
]);

const JSON_LOGGER_MODULE = `%dw 2.0
fun stringifyAny(data) =
  if (data == null) ""
  else if (data is String) data
  else if (data is Binary) data as String
  else if (data.^raw != null) data.^raw as String
  else write(data, "application/json", {indent: false})
fun stringifyNonJSON(data) = if ((data.^mimeType default "") contains "json") data else stringifyAny(data)
fun described(data, shown) =
  {data: shown, (contentLength: data.^contentLength) if data.^contentLength != null, (dataType: data.^mimeType) if data.^mimeType != null}
fun stringifyAnyWithMetadata(data) = described(data, stringifyAny(data))
fun stringifyNonJSONWithMetadata(data) = described(data, stringifyNonJSON(data))`;

/** A script that Mule would find in a plug-in's jar. */
export function moduleResource(path: string): Uint8Array | undefined {
  return path === 'modules/JSONLoggerModule.dwl' ? Buffer.from(JSON_LOGGER_MODULE) : undefined;
}
