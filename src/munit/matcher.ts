import { differences, isSame, shown } from '../dataweave/library/differences.ts';
import { readData, toText } from '../formats/index.ts';
import { Binary } from '../values/binary.ts';
import { Content } from '../values/content.ts';
import { Key } from '../values/key.ts';
import { untag } from '../values/tagged.ts';
import { type Data, Opaque, type Value } from '../values/value.ts';

/** What `MunitTools::equalTo(…)` or `anyString()` gives. It sees data, so that it can ask for the media type. */
export class Matcher extends Opaque {
  readonly typeName = 'Matcher';
  readonly matches: (data: Data) => boolean;
  /** More about data that did not match. */
  readonly explain: (data: Data) => string[];
  private readonly expectation: string;

  constructor(
    expectation: string,
    matches: (data: Data) => boolean,
    explain: (data: Data) => string[] = () => [],
  ) {
    super();
    this.expectation = expectation;
    this.matches = matches;
    this.explain = explain;
  }

  toString(): string {
    return this.expectation;
  }
}

export function parsed(data: Data): Value {
  const value = untag(readData(data));
  return value instanceof Key ? value.name : value;
}

/** The text of a string, of bytes or of a document. Other data has none. */
export function textOf(data: Data): string | undefined {
  if (data instanceof Content) return toText(data);
  const value = parsed(data);
  return typeof value === 'string' || value instanceof Binary ? toText(value) : undefined;
}

/** A document that cannot be parsed is shown as its text. */
export function shownData(data: Data): string {
  try {
    return shown(parsed(data));
  } catch {
    return shown(toText(data));
  }
}

export function onValue(expectation: string, test: (value: Value) => boolean): Matcher {
  return new Matcher(expectation, (data) => test(parsed(data)));
}

/** A document equals its value, and also its text. */
export function equalTo(wanted: Data): Matcher {
  const expected = parsed(wanted);
  const text = textOf(expected);
  return new Matcher(
    shown(expected),
    (data) => (text !== undefined && textOf(data) === text) || isSame(parsed(data), expected),
    (data) => differences(text === undefined ? parsed(data) : (textOf(data) ?? null), text ?? expected),
  );
}

export function asMatcher(value: Data): Matcher {
  return value instanceof Matcher ? value : equalTo(value);
}
