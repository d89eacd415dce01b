// dw::core::URL.
import { type DwObject, objectOf } from '../../../values/object.ts';
import type { Value } from '../../../values/value.ts';
import { toText } from '../../runtime/coerce.ts';
import { objectOfPresent } from '../../runtime/fields.ts';
import { type NativeFunction, type NativeModule, native, overload } from '../../runtime/native.ts';
import { BASIC_TYPES, objectTypeOf } from '../../runtime/types.ts';
import { invalidArgument, namedTypes } from '../declare.ts';

// The WHATWG `URL` class would normalise the parts, and refuses relative references. These follow RFC 3986.
const URI_PARTS = /^(?:([a-z][a-z\d+.-]*):)?(?:\/\/([^/?#]*))?([^?#]*)(?:\?([^#]*))?(?:#([^#]*))?$/i;
const SERVER = /^(?:([^@]*)@)?([a-z\d.-]+|\[[\da-f:.]+\])(?::(\d*))?$/i;
const ILLEGAL = /[\s\p{Cc}"<>\\^`{|}]|%(?![\da-f]{2})/iu;

/** Turns JavaScript's `URIError` into a script's failure. */
function checked(code: (text: string) => string, text: string): string {
  try {
    return code(text);
  } catch {
    throw invalidArgument(`\`${code.name}\` was given a % escape or a character that is not valid Unicode`);
  }
}

function coding(code: (text: string) => string): NativeFunction {
  return native(overload(['String'], (text) => checked(code, text)));
}

function compose(parts: readonly Value[], inserts: readonly Value[]): string {
  const insertAt = (index: number): string =>
    index < inserts.length ? checked(encodeURIComponent, toText(inserts[index]!)) : '';
  return parts.map((part, index) => toText(part) + insertAt(index)).join('');
}

function unescaped(part: string | undefined): string | undefined {
  return part?.replace(/(?:%[\da-f]{2})+/gi, (escapes) =>
    Buffer.from(escapes.replaceAll('%', ''), 'hex').toString(),
  );
}

function parseUri(raw: string): DwObject {
  const parts = ILLEGAL.test(raw) ? null : URI_PARTS.exec(raw);
  if (!parts) return objectOf({ isValid: false, raw });
  const [, scheme, authority, path, query, fragment] = parts;
  const [, user, host, port] = SERVER.exec(authority ?? '') ?? [];
  const isOpaque = scheme !== undefined && authority === undefined && !path!.startsWith('/');
  return objectOfPresent({
    isValid: true,
    raw,
    host,
    authority: unescaped(authority || undefined),
    fragment: unescaped(fragment),
    path: isOpaque ? undefined : unescaped(path),
    port: port ? Number(port) : undefined,
    query: isOpaque ? undefined : unescaped(query),
    scheme,
    user: unescaped(user),
    isAbsolute: scheme !== undefined,
    isOpaque,
  });
}

export function urlModule(): NativeModule {
  const { Boolean: flag, Number: number, String: text } = BASIC_TYPES;
  return {
    compose: native(overload(['Items', 'Items'], compose)),
    decodeURI: coding(decodeURI),
    decodeURIComponent: coding(decodeURIComponent),
    encodeURI: coding(encodeURI),
    encodeURIComponent: coding(encodeURIComponent),
    parseURI: native(overload(['String'], parseUri)),
    ...namedTypes({
      URI: objectTypeOf({
        isValid: flag,
        'host?': text,
        'authority?': text,
        'fragment?': text,
        'path?': text,
        'port?': number,
        'query?': text,
        'scheme?': text,
        'user?': text,
        'isAbsolute?': flag,
        'isOpaque?': flag,
      }),
    }),
  };
}
