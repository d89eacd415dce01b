import { chain, type Processor, type Step } from '../processor.ts';
import type { ElementReader, RawText } from './context.ts';
import { type Accepted, ConfigError, type Field } from './element.ts';
import { PROCESSOR } from './roles.ts';
import type { ValueType } from './types.ts';

/**
 * Where a value is written, if not just in the attribute named by its key: `#text` for the element's own
 * text, or a child such as `db:sql`. The attribute is accepted too, as Mule accepts both in most places.
 */
export interface Placement {
  readonly in?: string;
}

export function required<T>(type: ValueType<T>, placement: Placement = {}): Field<T> {
  return {
    description: { kind: 'value', type: type.label, required: true, place: placement.in },
    read(reader, key) {
      const raw = rawValue(reader, key, placement);
      if (raw) return parseValue(reader, raw, type);
      const missing = describePlace(key, placement);
      throw new ConfigError(`<${reader.context.site.element}> needs ${missing}`, { code: 'missing-value' });
    },
  };
}

export function optional<T>(type: ValueType<T>, placement: Placement = {}): Field<T | undefined> {
  return {
    description: { kind: 'value', type: type.label, required: false, place: placement.in },
    read(reader, key) {
      const raw = rawValue(reader, key, placement);
      return raw && parseValue(reader, raw, type);
    },
  };
}

/** `fallback` is written as it would be in the XML: `'100'`, `'#[payload]'`. */
export function withDefault<T>(type: ValueType<T>, fallback: string, placement: Placement = {}): Field<T> {
  return {
    description: { kind: 'value', type: type.label, required: false, default: fallback, place: placement.in },
    read(reader, key) {
      const standard = { text: fallback, location: reader.context.site.location, unresolved: false };
      return parseValue(reader, rawValue(reader, key, placement) ?? standard, type);
    },
  };
}

/** An attribute that another may make unused. The properties that it names are then not needed. */
export function unusedIf<T>(
  other: string,
  replaces: (text: string) => boolean,
  field: Field<T | undefined>,
): Field<T | undefined> {
  return {
    description: field.description,
    read(reader, key) {
      const given = reader.attribute(other);
      if (!given || !replaces(given.text)) return field.read(reader, key);
      reader.unfilledAttribute(key);
      return undefined;
    },
  };
}

/** An attribute that is accepted and has no effect. Never a security setting. */
export function inert(reason: string): Field<undefined> {
  return {
    description: { kind: 'inert', reason },
    read(reader, key) {
      reader.unfilledAttribute(key);
      return undefined;
    },
  };
}

/** An attribute that stops the app, unless it has one of the `harmless` values. */
export function refused(advice: string, ...harmless: string[]): Field<undefined> {
  return {
    description: { kind: 'refused', reason: advice },
    read(reader, key) {
      const raw = reader.attribute(key);
      if (!raw || harmless.includes(raw.text)) return undefined;
      throw new ConfigError(`"${key}" is not supported: ${advice}`, { field: key, code: 'unsupported' });
    },
  };
}

/** The same inert or refused field under each of several names, which are separated by spaces. */
export function eachOf(names: string, field: Field<undefined>): Record<string, Field<undefined>> {
  return Object.fromEntries(names.split(' ').map((name) => [name, field]));
}

export function child<T>(accepts: Accepted<T>): Field<T | undefined> {
  return {
    description: { kind: 'children', accepts, count: '0..1' },
    read: (reader) => reader.children(accepts, 1)[0],
  };
}

export function requiredChild<T>(accepts: Accepted<T>): Field<T> {
  return {
    description: { kind: 'children', accepts, count: '1' },
    read(reader) {
      const found = reader.children(accepts, 1);
      if (found.length > 0) return found[0]!;
      const message = `<${reader.context.site.element}> needs ${describeAccepted(accepts)}`;
      throw new ConfigError(message, { code: 'missing-value' });
    },
  };
}

export function children<T>(accepts: Accepted<T>): Field<T[]> {
  return {
    description: { kind: 'children', accepts, count: '0..n' },
    read: (reader) => reader.children(accepts),
  };
}

/** The processors among the children, as one chain. */
export function processors(): Field<Processor> {
  return {
    description: { kind: 'children', accepts: PROCESSOR, count: '0..n' },
    read: (reader) => chain(reader.steps()),
  };
}

/** The processors among the children, one by one. */
export function steps(): Field<Step[]> {
  return { description: processors().description, read: (reader) => reader.steps() };
}

export function describeAccepted(accepts: Accepted<unknown>): string {
  if ('label' in accepts) return `a ${accepts.label}`;
  return [accepts]
    .flat()
    .map((spec) => `<${spec.name}>`)
    .join(' or ');
}

function describePlace(key: string, placement: Placement): string {
  if (placement.in === undefined) return `"${key}"`;
  return placement.in === '#text' ? 'some text' : `<${placement.in}>`;
}

function rawValue(reader: ElementReader, key: string, placement: Placement): RawText | undefined {
  if (placement.in === undefined) return reader.attribute(key);
  const placed = placement.in === '#text' ? reader.ownText() : reader.childText(placement.in);
  const attribute = reader.attribute(key);
  return placed ?? attribute;
}

function parseValue<T>(reader: ElementReader, raw: RawText, type: ValueType<T>): T {
  const text = raw.unresolved ? (type.standIn ?? raw.text) : raw.text;
  return reader.parse(raw, (_, context) => type.parse(text, context));
}
