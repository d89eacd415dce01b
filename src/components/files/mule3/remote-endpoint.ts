import { unescape as percentDecoded } from 'node:querystring';
import type { MuleEvent } from '../../../engine/event.ts';
import { ConfigError, type Settings } from '../../../engine/spec/element.ts';
import { evaluating } from '../../../engine/spec/evaluating.ts';
import { optional } from '../../../engine/spec/fields.ts';
import { dynamic, integerFrom, secret, type ValueType } from '../../../engine/spec/types.ts';
import { DataError } from '../../../values/data-error.ts';
import type { Volume } from '../engine/volume.ts';
import type { Login, Servers } from '../remote/servers.ts';
import { optionalText } from '../specs/settings.ts';

interface Address {
  readonly host: string;
  readonly port: number | undefined;
  readonly user: string | undefined;
  readonly password: string | undefined;
  readonly path: string | undefined;
}

const address: ValueType<Address> = {
  label: 'URL',
  standIn: 'ftp://host',
  parse(text, { runtime }) {
    // The text is not shown, since it may hold a password.
    if (!URL.canParse(text)) {
      throw new DataError('The address is not a URL such as ftp://user:password@host/path');
    }
    const url = new URL(text);
    if (url.search) throw new DataError('Write the options after the address\'s "?" as attributes instead');
    const [user, password, path] = [url.username, url.password, url.pathname].map(
      (part) => percentDecoded(part) || undefined,
    );
    if (password) runtime.secrets.add(password);
    return { host: url.hostname, port: Number(url.port) || undefined, user, password, path };
  },
};

export const ADDRESS_FIELDS = {
  address: optional(dynamic(address)),
  host: optional(optionalText),
  port: optional(dynamic(integerFrom(1))),
  user: optional(optionalText),
  password: optional(dynamic(secret)),
  path: optional(optionalText),
};

export interface Place {
  readonly volume: Volume;
  readonly folder: string;
}

/** Finds the server and folder that an endpoint means. `own` is the part of the login that the protocol adds. */
export function locating<L extends Login>(
  servers: Servers<L>,
  settings: Settings<typeof ADDRESS_FIELDS> & { readonly responseTimeout: number },
  defaultPort: number,
  own: Omit<L, keyof Login> & Partial<Login>,
): (event: MuleEvent) => Promise<Place> {
  const { address, host, port, user, password, path } = settings;
  if (!address && !host) {
    throw new ConfigError('The endpoint needs "host" or "address"', { code: 'missing-value' });
  }
  const evaluate = evaluating({ address, host, port, user, password, path });
  const timeout = Math.max(settings.responseTimeout, 0);
  return async (event) => {
    const values = await evaluate(event);
    const login: Login = {
      host: values.host ?? values.address?.host ?? '',
      port: values.port ?? values.address?.port ?? defaultPort,
      // Mule 3 makes a URL of the attributes, so apps write an @ in them as %40.
      username: values.user ? percentDecoded(values.user) : values.address?.user,
      password: values.password ? percentDecoded(values.password) : values.address?.password,
      connectionTimeout: timeout,
      responseTimeout: timeout,
    };
    const volume = await servers.volume({ ...login, ...own } as L);
    return { volume, folder: volume.resolve(values.path ?? values.address?.path ?? '.') };
  };
}
