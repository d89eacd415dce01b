import { basicAuthorization } from '../../engine/http-pool.ts';
import { percentDecoded } from '../../engine/settings/percent-decoding.ts';
import { DataError } from '../../values/data-error.ts';
import type { Pairs } from './pairs.ts';

export interface AddressParts {
  readonly host: string | undefined;
  readonly port: number | undefined;
  readonly basePath: string;
  readonly path: string | undefined;
}

export function httpUrl(text: string, base?: URL): URL {
  const url = URL.parse(text, base?.href);
  if (url?.protocol === 'http:' || url?.protocol === 'https:') return url;
  throw new DataError(notAnAddress(text));
}

export function notAnAddress(text: string): string {
  return `"${text.split('?')[0]}" is not an http:// or https:// address`;
}

export function addressOf(protocol: string, { host = '', port, basePath, path = '' }: AddressParts): string {
  const name = host.trim();
  if (!name || /[/?#@\\]/.test(name)) {
    throw new DataError(`"${name}" is not a host name. Give a name alone, with no scheme or path`);
  }
  const steps = [basePath.replace(/^\/|\/$/g, ''), path.replace(/^\//, '')].filter(Boolean);
  return `${protocol.toLowerCase()}://${name}${port ? `:${port}` : ''}/${steps.join('/')}`;
}

export function urlWith(address: string, uriParams: Pairs, query: Pairs): URL {
  const url = httpUrl(address.trim().replace(/\{([\w.-]+)\}/g, (_, name) => segmentFor(name, uriParams)));
  if (query.length === 0) return url;
  const added = query.map(([name, value]) => `${encoded(name)}=${encoded(value)}`);
  url.search = [url.search.slice(1), ...added].filter(Boolean).join('&');
  return url;
}

/** The header for the user and password of `http://user:password@host`. */
export function loginIn({ username, password }: URL): Pairs {
  if (username === '' && password === '') return [];
  return [['Authorization', basicAuthorization(percentDecoded(username), percentDecoded(password))]];
}

/** A value stays one segment, whatever it holds. */
function segmentFor(name: string, uriParams: Pairs): string {
  const value = uriParams.find(([given]) => given === name)?.[1];
  if (value === undefined) throw new DataError(`The URI parameter {${name}} has no value`);
  if (value === '.' || value === '..')
    throw new DataError(`The URI parameter {${name}} cannot be "${value}"`);
  return encoded(value);
}

function encoded(text: string): string {
  return encodeURIComponent(text.toWellFormed());
}
