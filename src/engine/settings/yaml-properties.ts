import { Input } from '../../formats/io/input.ts';
import { MAX_DEPTH, TOO_DEEP } from '../../formats/limits.ts';
import { errorIn, library, parseYaml } from '../../formats/yaml/parse.ts';
import { Content } from '../../values/content.ts';
import { DataError } from '../../values/data-error.ts';
import { MediaType } from '../../values/media-type.ts';
import { messageOf } from '../mule-error.ts';

const YAML_TYPE = new MediaType('application/yaml');
/** Parsing takes some hundred times the memory of the text. */
const MAX_CHARACTERS = 1 << 20;
/** Aliases can make a small file stand for a huge one. */
const MAX_VALUES = 1_000_000;
/** The library's complaints about a tag or an alias end by quoting it, and it may be an unquoted password. */
const QUOTED_TEXT = /(?<=alias|handle|characters)(:| ").*/s;

/** Nested keys become dotted names, and a list becomes its items joined with commas. */
export function readYamlProperties(path: string, text: string): Map<string, string> {
  const input = new Input(new Content(text, YAML_TYPE, path), 'YAML');
  if (text.length > MAX_CHARACTERS) throw input.error('it is over the limit of 1 MiB for YAML properties');
  const properties = new Map<string, string>();
  let count = 0;

  function flatten(name: string, value: unknown, depth: number): void {
    if (depth > MAX_DEPTH) throw input.error(TOO_DEEP);
    count += Array.isArray(value) ? value.length : 1;
    if (count > MAX_VALUES) throw input.error(`it stands for over ${MAX_VALUES} values`);
    if (value instanceof Map) {
      for (const [key, inner] of value) flatten(name ? `${name}.${key}` : key, inner, depth + 1);
    } else if (Array.isArray(value)) {
      if (value.some((item) => typeof item === 'object')) throw input.error(`"${name}" is a list of objects`);
      properties.set(name, value.join(','));
    } else if (name) {
      properties.set(name, String(value ?? ''));
    } else if (value) {
      throw input.error('it holds text, not names with values');
    }
  }

  const [document, ...others] = documentsOf(input);
  if (others.length > 0) throw input.error('it holds several documents');
  flatten('', document, 0);
  return properties;
}

/** Every scalar stays the text that was typed, whatever its tag, so `0123` and `1.10` keep their digits. */
function documentsOf(input: Input): unknown[] {
  const { constructFromEvents, FAILSAFE_SCHEMA, mergeTag, realMapTag, YAMLException } = library();
  const schema = FAILSAFE_SCHEMA.withTags(realMapTag, mergeTag);
  let source = '';
  try {
    const { text, events } = parseYaml(input);
    source = text;
    const untagged = events.map((event) => ({ ...event, tagStart: -1, tagEnd: -1 }));
    // With `json`, the last of a repeated key wins.
    return constructFromEvents(untagged, { source, schema, json: true });
  } catch (error) {
    const problem =
      error instanceof YAMLException
        ? errorIn(input, source, error.mark?.position ?? 0, error.reason)
        : error;
    throw new DataError(messageOf(problem).replace(QUOTED_TEXT, ''));
  }
}
