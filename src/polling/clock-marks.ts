import type { Site } from '../engine/location.ts';

const CLOCK =
  /\bnow\b(?!['"])|\bserver\.dateTime|\bcurrent(TimeMillis|DateTime)|\bnew (java\.util\.)?Date\(\s*\)|function:(now|date|systime)/;
const VARIABLE = /\b(?:vars|flowVars)(?:\.|\[)['"]?([\w-]+)/g;

export const CLOCK_MARK_REMEDY =
  "A mark taken from this machine's clock skips rows that commit late, or that a slower clock has stamped. " +
  'Store the highest value among the rows that were read.';

export function readsClock(expression: string): boolean {
  return CLOCK.test(expression);
}

/** Whether the expression reads the clock, itself or through a variable that its flow sets. */
export function dependsOnClock(expression: string, site: Site): boolean {
  const variables = new Set([...expression.matchAll(VARIABLE)].map((match) => match[1]));
  const setters = topOf(site)
    .written()
    .filter(({ attributes }) => variables.has(attributes.variableName));
  return (
    readsClock(expression) || setters.some(({ attributes, text }) => readsClock(attributes.value ?? text))
  );
}

export function topOf(site: Site): Site {
  return site.parent ? topOf(site.parent) : site;
}
