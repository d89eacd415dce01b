import type { Binary } from '../../values/binary.ts';
import type { DwNumber } from '../../values/decimal.ts';
import type { Key, Namespace } from '../../values/key.ts';
import type { MaybePromise } from '../../values/maybe-promise.ts';
import type { DwObject } from '../../values/object.ts';
import { isArray, itemsOf } from '../../values/sequence.ts';
import { untag } from '../../values/tagged.ts';
import type * as time from '../../values/time.ts';
import type { DwArray, DwFunction, Value } from '../../values/value.ts';
import type { compileScript } from '../compile.ts';
import type { ScriptHost } from '../script.ts';
import { tryCoerce } from './coerce.ts';
import type { Range } from './range.ts';
import type { Regex } from './regex.ts';
import { RuntimeError } from './runtime-error.ts';
import { typeNameOf } from './type-name.ts';
import type { DwType } from './types.ts';

/** What a body receives for each kind of parameter. All but `Raw` arrive untagged. */
interface ParameterKinds {
  /** Any value, with its metadata: for values that are passed on. */
  Raw: Value;
  Any: Value;
  Null: null;
  Boolean: boolean;
  String: string;
  Number: DwNumber;
  /** Possibly lazy. Walk it once, with `cursorOf`. */
  Array: DwArray;
  /** An array, read into memory. */
  Items: readonly Value[];
  Range: Range;
  Object: DwObject;
  /** The compiler turns any other expression in this place into a lambda of `$`, `$$` and `$$$`. */
  Function: DwFunction;
  Key: Key;
  Binary: Binary;
  Date: time.LocalDate;
  DateTime: time.ZonedDateTime;
  LocalDateTime: time.LocalDateTime;
  LocalTime: time.LocalTime;
  Time: time.OffsetTime;
  TimeZone: time.ZoneId;
  Period: time.Period | time.Duration;
  Regex: Regex;
  Namespace: Namespace;
  Type: DwType;
}

export type ParameterKind = keyof ParameterKinds;

/** A trailing `?` marks an optional parameter, which arrives as `undefined` when it is left out. */
type Parameter = ParameterKind | `${ParameterKind}?`;

type Arguments<P extends readonly Parameter[]> = {
  -readonly [I in keyof P]: P[I] extends `${infer Kind extends ParameterKind}?`
    ? ParameterKinds[Kind] | undefined
    : ParameterKinds[P[I] & ParameterKind];
};

export interface CallContext {
  readonly host: ScriptHost | undefined;
  /** For `eval`. The compiler imports the library, so the library cannot import it. */
  readonly compile?: typeof compileScript;
}

export interface Overload {
  readonly kinds: readonly ParameterKind[];
  readonly required: number;
  /** An `effect` or a function that `waits` takes the context before its arguments. */
  readonly mode: 'pure' | 'effect' | 'waits';
  readonly body: (...args: unknown[]) => MaybePromise<Value>;
}

/** One signature of a function whose result depends on its arguments alone. */
export function overload<const P extends readonly Parameter[]>(
  parameters: P,
  body: (...args: Arguments<P>) => Value,
): Overload {
  return overloadOf(parameters, 'pure', body);
}

/** A signature that needs the host, or differs from call to call: `log`, `uuid`, `now`. */
export function effect<const P extends readonly Parameter[]>(
  parameters: P,
  body: (context: CallContext, ...args: Arguments<P>) => Value,
): Overload {
  return overloadOf(parameters, 'effect', body);
}

/** An effect that may return a promise: `readUrl`, `wait`. A lambda that it calls may return one too. */
export function waiting<const P extends readonly Parameter[]>(
  parameters: P,
  body: (context: CallContext, ...args: Arguments<P>) => MaybePromise<Value>,
): Overload {
  return overloadOf(parameters, 'waits', body);
}

function overloadOf(parameters: readonly Parameter[], mode: Overload['mode'], body: unknown): Overload {
  return {
    kinds: parameters.map((parameter) => parameter.replace('?', '') as ParameterKind),
    required: parameters.filter((parameter) => !parameter.endsWith('?')).length,
    mode,
    body: body as Overload['body'],
  };
}

/**
 * A library function. A call takes the first overload that its arguments match as they are, or else the
 * first that they can be coerced to. Null matches only `Null`, `Any` and `Raw`.
 */
export class NativeFunction {
  readonly overloads: readonly Overload[];
  /** How many of `$`, `$$` and `$$$` its lambdas bind. The rest keep the meaning that they have around the call. */
  readonly lambdaParameters: number;

  constructor(overloads: readonly Overload[], lambdaParameters = 3) {
    this.overloads = overloads;
    this.lambdaParameters = lambdaParameters;
  }

  /** One function with the overloads of both, this one's first. */
  orElse(other: NativeFunction): NativeFunction {
    const overloads = [...new Set([...this.overloads, ...other.overloads])];
    return new NativeFunction(overloads, Math.max(this.lambdaParameters, other.lambdaParameters));
  }

  overloadsTaking(count: number): Overload[] {
    return this.overloads.filter(({ required, kinds }) => required <= count && count <= kinds.length);
  }

  call(name: string, context: CallContext, args: readonly Value[]): MaybePromise<Value> {
    for (const fit of FITS) {
      for (const { required, kinds, mode, body } of this.overloads) {
        if (args.length < required || args.length > kinds.length) continue;
        const fitted = fitAll(args, kinds, fit);
        if (fitted) return mode === 'pure' ? body(...fitted) : body(context, ...fitted);
      }
    }
    throw refusedCall(name, args);
  }
}

export function native(...overloads: Overload[]): NativeFunction {
  return new NativeFunction(overloads);
}

/** A module's functions, types and variables, by name. */
export type NativeModule = Readonly<Record<string, NativeFunction | Value>>;

export function refusedCall(name: string, args: readonly Value[]): RuntimeError {
  const types = args.map(typeNameOf);
  const message = `Unable to call \`${name}\` with (${types.join(', ')})`;
  return new RuntimeError(message, 'UnexpectedFunctionCallTypesException', types.includes('Null'));
}

type Fit = (value: Value, kind: ParameterKind) => Value | undefined;

function fitExactly(value: Value, kind: ParameterKind): Value | undefined {
  if (kind === 'Raw') return value;
  const plain = untag(value);
  if (kind === 'Array' || kind === 'Items') return isArray(plain) ? plain : undefined;
  return kind === 'Any' || kind === typeNameOf(plain) ? plain : undefined;
}

function fitByCoercion(value: Value, kind: ParameterKind): Value | undefined {
  if (kind === 'Raw' || kind === 'Any' || kind === 'Array' || kind === 'Items')
    return fitExactly(value, kind);
  return tryCoerce(value, kind);
}

const FITS: readonly Fit[] = [fitExactly, fitByCoercion];

function fitAll(args: readonly Value[], kinds: readonly ParameterKind[], fit: Fit): Value[] | undefined {
  const fitted: Value[] = [];
  for (let index = 0; index < args.length; index++) {
    const value = fit(args[index]!, kinds[index]!);
    if (value === undefined) return undefined;
    fitted.push(value);
  }
  return fitted.map((value, index) => (kinds[index] === 'Items' ? itemsOf(value as DwArray) : value));
}
