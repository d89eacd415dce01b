// Settings and bodies as every messaging connector reads them.
import type { MuleEvent } from '../engine/event.ts';
import { constant, type Dynamic, type Expression, runForText } from '../engine/expression.ts';
import { relabel } from '../engine/spec/output-type.ts';
import { mediaType, type ValueType } from '../engine/spec/types.ts';
import { asJsonContent } from '../formats/index.ts';
import { Binary } from '../values/binary.ts';
import { checkCharset } from '../values/charset.ts';
import { Content } from '../values/content.ts';
import { DataError } from '../values/data-error.ts';
import { all, andThen, type MaybePromise } from '../values/maybe-promise.ts';
import { MediaType, TEXT_TYPE } from '../values/media-type.ts';
import { DwObject, EMPTY_OBJECT } from '../values/object.ts';
import { untag } from '../values/tagged.ts';
import type { Data } from '../values/value.ts';

/** The largest message to or from a remote broker. It is ActiveMQ's own usual limit. */
export const MAX_MESSAGE_BYTES: number = 100 << 20;

/** A header that may be an expression. Null leaves it unset. */
export function header<T>(type: ValueType<T>): ValueType<Dynamic<T | undefined>> {
  return {
    label: `${type.label}, or an expression`,
    standIn: type.standIn,
    parse(value, context) {
      const compiled = context.template(value);
      if (compiled.literal !== undefined) return constant(type.parse(compiled.literal, context));
      return (event) =>
        andThen(runForText(compiled, event), (result) =>
          result === null ? undefined : type.parse(result, context),
        );
    },
  };
}

/** A MIME type, where Mule's wildcard stands for none. */
export const contentType: ValueType<MediaType | undefined> = {
  ...mediaType,
  parse: parseContentType,
};

function parseContentType(value: string): MediaType | undefined {
  const type = MediaType.parse(value);
  return type.essence === '*/*' ? undefined : type;
}

type Evaluated<T> = {
  [K in keyof T]: NonNullable<T[K]> extends (event: MuleEvent) => infer R
    ? Awaited<R> | Extract<T[K], undefined>
    : undefined;
};

/** Evaluates several settings as one. Those that do not depend on the event are worked out now. */
export function together<T extends Record<string, Dynamic<unknown> | undefined>>(
  settings: T,
): Dynamic<Evaluated<T>> {
  const fixed = Object.fromEntries(Object.entries(settings).map(([key, value]) => [key, value?.constant]));
  const varying = Object.entries(settings).filter(([, value]) => value && !('constant' in value));
  if (varying.length === 0) return constant(fixed as Evaluated<T>);
  return (event) =>
    andThen(all(varying.map(([, value]) => value!(event))), (results) => {
      const values = { ...fixed };
      for (const [index, [key]] of varying.entries()) values[key] = results[index];
      return values as Evaluated<T>;
    });
}

/** The payload, unless the app gives another body. */
export function bodyOf(expression: Expression | undefined): Dynamic<Data> {
  return expression ? (event) => expression.run(event) : (event) => event.payload;
}

export function fieldsOf(expression: Expression | undefined, what: string): Dynamic<DwObject> {
  if (!expression) return constant(EMPTY_OBJECT);
  return (event): MaybePromise<DwObject> =>
    andThen(expression.evaluate(event), (result) => {
      const value = untag(result) ?? EMPTY_OBJECT;
      if (value instanceof DwObject) return value;
      throw new DataError(`The ${what} of a message must be an object, as in #[{region: 'north'}]`);
    });
}

export interface Labels {
  readonly type?: MediaType | undefined;
  readonly encoding?: string | undefined;
}

/** What a sender says of a body. It is not to be trusted, so what makes no sense is left out. */
export function claimedLabels(type: unknown, encoding: unknown): Labels {
  if (type === lastClaim.type && encoding === lastClaim.encoding) return lastClaim.labels;
  const labels = {
    type: understood(type, parseContentType),
    encoding: understood(encoding, (value) => {
      checkCharset(value);
      return value;
    }),
  };
  lastClaim = { type, encoding, labels };
  return labels;
}

let lastClaim: { type: unknown; encoding: unknown; labels: Labels } = {
  type: null,
  encoding: null,
  labels: {},
};

function understood<T>(value: unknown, parse: (text: string) => T): T | undefined {
  try {
    return typeof value === 'string' ? parse(value) : undefined;
  } catch {
    return undefined;
  }
}

/** The body with a type and encoding: the receiver's choice, or the sender's, or the configuration's. */
export function labelled(body: Data, chosen: Labels, claimed: Labels, usual: Labels = {}): Data {
  const type = chosen.type ?? claimed.type ?? usual.type;
  const encoding = chosen.encoding ?? claimed.encoding ?? type?.charset ?? usual.encoding;
  if (typeof body === 'string' && !type) return body;
  return relabel(body, type, encoding);
}

/** For brokers that carry only bytes: text says that it is text, and values in memory travel as JSON. */
export function portable(data: Data): Content | Binary {
  const value = data instanceof Content ? data : untag(data);
  if (value instanceof Content || value instanceof Binary) return value;
  return typeof value === 'string' ? new Content(value, TEXT_TYPE) : asJsonContent(value);
}
