// Java objects that have no data of their own to speak of.
import { randomInt } from 'node:crypto';
import { toBinary } from '../../formats/index.ts';
import { Binary } from '../../values/binary.ts';
import { DataError } from '../../values/data-error.ts';
import type { Data } from '../../values/value.ts';
import { bytesArgument, integer, text } from '../runtime/convert.ts';
import { JavaObject, type Method, type Methods, methods } from '../runtime/java-object.ts';

class Service extends JavaObject {
  readonly typeName: string;
  readonly methods: Methods<Service>;

  constructor(typeName: string, table: Record<string, Method<Service>>) {
    super();
    this.typeName = typeName;
    this.methods = methods(table);
  }

  toString(): string {
    return this.typeName;
  }
}

export const base64Text = (data: Data): string => bytesArgument(data).bytes().toString('base64');
export const base64Bytes = (data: Data): Binary => Binary.of(Buffer.from(text(data), 'base64'));

export const BASE64_ENCODER: Service = new Service('java.util.Base64$Encoder', {
  encodeToString: (_, data) => base64Text(data),
  encode: (_, data) => toBinary(base64Text(data)),
});

export const BASE64_DECODER: Service = new Service('java.util.Base64$Decoder', {
  decode: (_, data) => base64Bytes(data),
});

export const RANDOM: Service = new Service('java.util.Random', {
  nextInt(_, bound?) {
    if (bound === undefined) return randomInt(-(2 ** 31), 2 ** 31);
    if (integer(bound) > 0) return randomInt(integer(bound));
    throw new DataError('The bound of nextInt must be positive');
  },
  nextLong: (_) => randomInt(2 ** 47),
  nextDouble: (_) => Math.random(),
  nextBoolean: (_) => Math.random() < 0.5,
});

/** The running thread, which apps ask for its name, and for its class loader to read a resource with. */
export function threadOf(resource: (path: string) => Uint8Array | undefined): Service {
  return new Service('java.lang.Thread', {
    getName: (_) => 'main',
    getId: (_) => 1,
    getContextClassLoader: (self) => self,
    getResourceAsStream(_, path) {
      const bytes = resource(text(path));
      return bytes ? Binary.of(bytes) : null;
    },
  });
}

/** What `getResource` gives. */
export function resourceOf(bytes: Uint8Array): Service {
  const binary = Binary.of(bytes);
  return new Service('Resource', {
    asString: (_) => text(binary),
    asStream: (_) => binary,
    asReusableStream: (_) => binary,
    asByteArray: (_) => binary,
  });
}

/** What MUnit's `valueOf` gives. */
export function matchable(is: (matcher: Data) => boolean): Service {
  return new Service('ElementMatcher', { is: (_, matcher) => is(matcher) });
}

export const SERVICE_METHODS: Methods<Service> = new Map(
  [
    BASE64_ENCODER,
    BASE64_DECODER,
    RANDOM,
    threadOf(() => undefined),
    resourceOf(new Uint8Array()),
    matchable(() => false),
  ].flatMap((service) => [...service.methods]),
);
