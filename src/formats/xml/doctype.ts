import { DataError } from '../../values/data-error.ts';
import { DwObject, ObjectBuilder } from '../../values/object.ts';
import { untag } from '../../values/tagged.ts';
import type { Value } from '../../values/value.ts';
import { scalarText } from '../scalar-text.ts';
import type { XmlSource } from './parse.ts';

const DOCTYPE = /^\s*([^\s[]+)(?:\s+(?:SYSTEM|PUBLIC\s+(["'])(.*?)\2)\s+(["'])(.*?)\4)?/s;
const PLAIN_ENTITY = /<!ENTITY\s+([^\s%]+)\s+(?:"([^"&<]*)"|'([^'&<]*)')/g;

/** What `payload.^docType` gives. */
export function parseDoctype(declaration: string): DwObject {
  const [, rootName = '', , publicId, , systemId] = DOCTYPE.exec(declaration) ?? [];
  const fields = new ObjectBuilder().add('rootName', rootName);
  if (publicId !== undefined) fields.add('publicId', publicId);
  if (systemId !== undefined) fields.add('systemId', systemId);
  return fields.build();
}

/** Only entities that stand for plain text are defined, so none can expand further or name a file. */
export function defineEntities(source: XmlSource, declaration: string, maxExpansions: number): void {
  let expansions = 0;
  for (const [, name, double, single] of declaration.matchAll(PLAIN_ENTITY)) {
    Object.defineProperty(source.parser.ENTITIES, name!, {
      configurable: true,
      get() {
        if (++expansions <= maxExpansions) return double ?? single;
        throw source.error(
          `entities are used more often than the option maxEntityCount (${maxExpansions}) allows`,
        );
      },
    });
  }
}

export function doctypeText(doctype: Value): string {
  const fields = untag(doctype);
  const part = (name: string): string | undefined => {
    const value = fields instanceof DwObject ? (fields.get(name) ?? null) : null;
    const text = value === null ? undefined : scalarText(value, `The docType's ${name}`);
    if (/["<>]/.test(text ?? '')) throw new DataError(`The docType's ${name} cannot hold a quote, < or >`);
    return text;
  };
  const [rootName, publicId, systemId] = ['rootName', 'publicId', 'systemId'].map(part);
  if (rootName === undefined) throw new DataError('A docType needs a rootName');
  const kind = publicId === undefined ? 'SYSTEM' : `PUBLIC "${publicId}"`;
  return `<!DOCTYPE ${rootName}${systemId === undefined ? '' : ` ${kind} "${systemId}"`}>`;
}
