import { readContent } from '../../formats/index.ts';
import { Content } from '../../values/content.ts';
import { DataError } from '../../values/data-error.ts';
import { JSON_TYPE } from '../../values/media-type.ts';
import { DwObject } from '../../values/object.ts';
import { isArray, itemsOf } from '../../values/sequence.ts';
import { untag } from '../../values/tagged.ts';
import type { Value } from '../../values/value.ts';

const MASK = '****';
const STEP = /(\.\.?)([\w-]+|\*)|\[(?:'([^']*)'|(\d+|\*))\]/gy;

/** A field's name, or a JSON path, as a pattern for paths whose steps each begin with a line break. */
export function maskPattern(written: string): RegExp {
  const path = written.startsWith('$') ? written.slice(1) : `..${written}`;
  const steps = [...path.matchAll(STEP)];
  if (steps.length === 0 || steps.map(([step]) => step).join('') !== path) {
    throw new DataError(
      `"${written}" cannot be masked: give a field's name, or a path such as $.a[*].b or $..b`,
    );
  }
  const parts = steps.map(([, dots, ...names]) => {
    const name = names.find((one) => one !== undefined)!;
    const pattern = name === '*' ? '[^\\n]*' : name.replace(/[^\w\s]/g, '\\$&');
    return `${dots === '..' ? '.*' : ''}\\n${pattern}`;
  });
  return new RegExp(`^${parts.join('')}$`, 's');
}

/** A path counts from the content, or from any one of its fields. */
export function masked(data: Value, patterns: readonly RegExp[], path = ''): Value {
  const withinField = path.replace(/^\n[^\n]*/, '');
  if (patterns.some((pattern) => pattern.test(path) || pattern.test(withinField))) return MASK;
  const value = untag(data);
  const inside = (part: Value, name: string | number): Value => masked(part, patterns, `${path}\n${name}`);
  if (isArray(value)) return itemsOf(value).map(inside);
  if (value instanceof DwObject) {
    return new DwObject(
      value.shape,
      value.entries().map(([name, field]) => inside(field, name)),
    );
  }
  return typeof value === 'string' && /^\s*[[{]/.test(value) ? maskedJson(value, patterns, path) : value;
}

/** JSON that has been made into text would otherwise slip through. */
function maskedJson(text: string, patterns: readonly RegExp[], path: string): Value {
  try {
    return masked(readContent(new Content(text, JSON_TYPE)), patterns, path);
  } catch (error) {
    if (error instanceof DataError) return text;
    throw error;
  }
}
