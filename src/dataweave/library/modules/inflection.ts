// dw::core::Strings: the forms of words and names.
import { numberToText } from '../../../values/decimal.ts';
import { onDemand } from '../../../values/on-demand.ts';
import { type NativeFunction, type NativeModule, overload } from '../../runtime/native.ts';
import { nullable } from '../declare.ts';

const english = onDemand<typeof import('pluralize')>('pluralize');

/** Inside `customerName`, and inside `XMLParser`. */
const CAMEL_HUMP = /(?<=[\p{Ll}\d])(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}\p{Ll})/gu;
const WORD = /([\p{L}\d])([\p{L}\p{M}\d]*)/gu;

function camelize(text: string): string {
  const words = text.split('_').filter((word) => word !== '');
  const withInitial = (word: string, index: number): string =>
    (index === 0 ? word[0]!.toLowerCase() : word[0]!.toUpperCase()) + word.slice(1);
  return words.map(withInitial).join('');
}

function capitalize(text: string): string {
  const spaced = text.replace(CAMEL_HUMP, ' ').replace(/[_-]/g, ' ');
  return spaced.replace(WORD, (_, first: string, rest: string) => first.toUpperCase() + rest.toLowerCase());
}

function joinWords(text: string, separator: string): string {
  return text
    .replace(CAMEL_HUMP, separator)
    .replace(/\s+|[_-]/g, separator)
    .toLowerCase();
}

function ordinalize(digits: string): string {
  const suffix = /1\d$/.test(digits) ? undefined : ['th', 'st', 'nd', 'rd'][Number(digits.at(-1))];
  return digits + (suffix ?? 'th');
}

export function inflectionFunctions(): NativeModule {
  const inflecting = (change: (text: string) => string): NativeFunction =>
    nullable(overload(['String'], change));
  return {
    camelize: inflecting(camelize),
    capitalize: inflecting(capitalize),
    dasherize: inflecting((text) => joinWords(text, '-')),
    underscore: inflecting((text) => joinWords(text, '_')),
    pluralize: inflecting((text) => english().plural(text)),
    singularize: inflecting((text) => english().singular(text)),
    ordinalize: nullable(overload(['Number'], (number) => ordinalize(numberToText(number)))),
  };
}
