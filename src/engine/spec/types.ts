import { toText } from '../../formats/index.ts';
import { DataError } from '../../values/data-error.ts';
import { andThen } from '../../values/maybe-promise.ts';
import { MediaType } from '../../values/media-type.ts';
import { untag } from '../../values/tagged.ts';
import type { Value } from '../../values/value.ts';
import { constant, type Dynamic, type Expression, runForText } from '../expression.ts';
import type { TextContext } from './context.ts';
import { ConfigError, type Role } from './element.ts';

/** How the text of an attribute becomes a setting. `parse` throws `ConfigError` or `DataError`. */
export interface ValueType<T> {
  readonly label: string;
  parse(text: string, context: TextContext): T;
  /** Valid text that lets `check` go on when the real text needs a property that it does not have. */
  readonly standIn?: string | undefined;
}

export const text: ValueType<string> = { label: 'text', parse: (value) => value };

/** Text that is masked wherever Hinny would show it. */
export const secret: ValueType<string> = {
  label: 'secret text',
  parse(value, { runtime }) {
    runtime.secrets.add(value);
    return value;
  },
};

export function integerFrom(least: number): ValueType<number> {
  const label = Number.isFinite(least) ? `whole number from ${least}` : 'whole number';
  return {
    label,
    standIn: String(Math.max(least, 1)),
    parse(value) {
      if (/^\s*[+-]?\d+\s*$/.test(value) && Number(value) >= least) return Number(value);
      throw new DataError(`"${value}" is not a ${label}`);
    },
  };
}

export const integer: ValueType<number> = integerFrom(Number.NEGATIVE_INFINITY);

export function oneOf<const Choice extends string>(choices: readonly Choice[]): ValueType<Choice> {
  return {
    label: choices.join(', '),
    standIn: choices[0],
    parse(value) {
      const choice = choices.find((name) => name.toLowerCase() === value.trim().toLowerCase());
      if (choice === undefined) throw new DataError(`"${value}" is not one of ${choices.join(', ')}`);
      return choice;
    },
  };
}

/** A type that yields something made from another type's result. */
export function mapped<T, U>(
  type: ValueType<T>,
  convert: (value: T, context: TextContext) => U,
): ValueType<U> {
  return { ...type, parse: (value, context) => convert(type.parse(value, context), context) };
}

export const flag: ValueType<boolean> = mapped(oneOf(['false', 'true']), (value) => value === 'true');

const UNIT_MILLISECONDS = {
  MILLISECONDS: 1,
  NANOSECONDS: 1e-6,
  MICROSECONDS: 1e-3,
  SECONDS: 1000,
  MINUTES: 60_000,
  HOURS: 3_600_000,
  DAYS: 86_400_000,
} as const;

/** Yields the unit's length in milliseconds. */
export const timeUnit: ValueType<number> = mapped(
  oneOf(Object.keys(UNIT_MILLISECONDS) as (keyof typeof UNIT_MILLISECONDS)[]),
  (unit) => UNIT_MILLISECONDS[unit],
);

export const mediaType: ValueType<MediaType> = {
  label: 'MIME type',
  standIn: 'text/plain',
  parse: (value) => MediaType.parse(value),
};

/** Literal text, `#[…]`, or a mixture. */
export const expression: ValueType<Expression> = {
  label: 'expression',
  parse: (value, context) => context.template(value),
};

/** An expression whose result is wanted as text, or null. */
export const textExpression: ValueType<Expression> = mapped(expression, (compiled) => {
  const run: Expression['evaluate'] = (event) => runForText(compiled, event);
  return { literal: compiled.literal, run, evaluate: run };
});

/** An expression that may be written without its `#[…]`. */
export const bareExpression: ValueType<Expression> = {
  label: 'expression',
  parse: (value, context) => context.template(value.includes('#[') ? value.trim() : `#[${value}]`),
};

/** A whole DataWeave script. */
export const script: ValueType<Expression> = {
  label: 'DataWeave script',
  parse: (value, context) => context.script(value),
};

/** The bytes of a file on the app's class path. */
export const resource: ValueType<Uint8Array> = {
  label: 'resource path',
  parse(path, { project }) {
    const bytes = project.resource(path);
    if (bytes) return bytes;
    throw missingResource(path);
  },
};

/** A file outside the app is one that only a deployment has. */
export function missingResource(path: string): ConfigError {
  if (!/^(file:\/*)?([a-z]:[\\/]|\/(home|Users|opt|etc|var|srv|usr|mnt)\/)/i.test(path)) {
    return new ConfigError(`The app has no resource "${path}"`, { code: 'missing-resource' });
  }
  const message = `This machine has no file "${path}". Say where it is with --map-path FROM=TO.`;
  return new ConfigError(message, { code: 'missing-local-file' });
}

export const scriptResource: ValueType<Expression> = {
  label: 'path of a DataWeave script',
  parse: (path, context) => context.script(new TextDecoder().decode(resource.parse(path, context)), path),
};

export const condition: ValueType<Dynamic<boolean>> = mapped(
  bareExpression,
  (compiled) => (event) => andThen(compiled.evaluate(event), toCondition),
);

/** A setting that may also be an expression, whose result is read as if it had been written in place. */
export function dynamic<T>(type: ValueType<T>): ValueType<Dynamic<T>> {
  return {
    label: `${type.label}, or an expression`,
    standIn: type.standIn,
    parse(value, context) {
      const compiled = context.template(value);
      if (compiled.literal !== undefined) return constant(type.parse(compiled.literal, context));
      const name = value.trim();
      return (event) =>
        andThen(runForText(compiled, event), (result) => {
          if (result === null) throw new DataError(`${name} is null, where a value is needed`);
          return type.parse(result, context);
        });
    },
  };
}

/** The name of a top-level element. */
export function ref<T>(role: Role<T>): ValueType<T> {
  return { label: `name of a ${role.label}`, parse: (name, context) => context.global(role, name) };
}

export function lateRef<T>(role: Role<T>): ValueType<() => T> {
  return { label: `name of a ${role.label}`, parse: (name, context) => context.lateGlobal(role, name) };
}

function toCondition(result: Value): boolean {
  if (typeof result === 'boolean') return result;
  const value = untag(result);
  if (value === null) return false;
  const spelling = toText(value).toLowerCase();
  if (spelling === 'true' || spelling === 'false') return spelling === 'true';
  throw new DataError('The condition gave a value that is neither true nor false');
}
