import { decodeText } from '../../values/charset.ts';
import { DataError } from '../../values/data-error.ts';
import { onDemand } from '../../values/on-demand.ts';
import { readYamlProperties } from './yaml-properties.ts';

const dotProperties = onDemand<typeof import('dot-properties')>('dot-properties');

/** The properties of a `.properties` or YAML file, by their dotted names. */
export function readPropertiesFile(path: string, bytes: Uint8Array, charset?: string): Map<string, string> {
  const hasWideMark = bytes[0]! >= 0xfe && bytes[1]! >= 0xfe;
  const text = decodeText(Buffer.from(bytes), hasWideMark ? 'UTF-16' : charset).replace(/^\uFEFF/, '');
  const properties = /\.ya?ml$/i.test(path) ? readYamlProperties(path, text) : readJavaProperties(text);
  for (const [name, value] of properties) {
    if (!value.includes('\uFFFD')) continue;
    throw new DataError(
      `"${name}" in ${path} is not ${charset ?? 'UTF-8'} text. Save the file as UTF-8, or name its "encoding"`,
    );
  }
  return properties;
}

function readJavaProperties(text: string): Map<string, string> {
  const pairs = dotProperties().parseLines(text).filter(Array.isArray) as [string, string][];
  return new Map(pairs);
}
