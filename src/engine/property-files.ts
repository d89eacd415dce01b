import { decodeText } from '../values/charset.ts';
import { DataError } from '../values/data-error.ts';
import { onDemand } from '../values/on-demand.ts';
import { messageOf } from './mule-error.ts';

const dotProperties = onDemand<typeof import('dot-properties')>('dot-properties');
const yaml = onDemand<typeof import('yaml')>('yaml');

/** The properties of a `.properties` or YAML file, by their dotted names. */
export function readPropertiesFile(path: string, bytes: Uint8Array, charset?: string): Map<string, string> {
  const hasWideMark = bytes[0]! >= 0xfe && bytes[1]! >= 0xfe;
  const text = decodeText(Buffer.from(bytes), hasWideMark ? 'UTF-16' : charset).replace(/^\uFEFF/, '');
  const properties = /\.ya?ml$/i.test(path) ? readYaml(path, text) : readJavaProperties(text);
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

function readYaml(path: string, text: string): Map<string, string> {
  const properties = new Map<string, string>();
  function flatten(name: string, value: unknown): void {
    if (value instanceof Map) {
      for (const [key, inner] of value) flatten(name ? `${name}.${key}` : key, inner);
    } else if (Array.isArray(value)) {
      if (value.some((item) => typeof item === 'object')) throw new Error(`"${name}" is a list of objects`);
      properties.set(name, value.join(','));
    } else if (name) {
      properties.set(name, String(value ?? ''));
    } else if (value) {
      throw new Error('it holds text, not names with values');
    }
  }
  try {
    // Every scalar stays the text that was typed, so `0123` and `1.10` keep their digits.
    const options = {
      schema: 'failsafe',
      mapAsMap: true,
      uniqueKeys: false,
      merge: true,
      logLevel: 'error',
    } as const;
    flatten('', yaml().parse(text, options));
  } catch (error) {
    // The library's later lines quote the file, which may hold passwords.
    throw new DataError(`${path} is not valid YAML: ${messageOf(error).split('\n')[0]!.replace(/:$/, '')}`);
  }
  return properties;
}
