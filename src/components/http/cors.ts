import type { IncomingHttpHeaders } from 'node:http';
import { defineElement, type ElementSpec } from '../../engine/spec/element.ts';
import { child, optional, required, requiredChild, withDefault } from '../../engine/spec/fields.ts';
import { listElement } from '../../engine/spec/parts.ts';
import { flag, integer, text } from '../../engine/spec/types.ts';
import type { Pairs } from './pairs.ts';

interface Origin {
  /** `*` for a public resource. */
  readonly url: string;
  readonly accessControlMaxAge?: number | undefined;
  readonly methods?: readonly string[] | undefined;
  readonly headers?: readonly string[] | undefined;
  readonly exposed?: readonly string[] | undefined;
}

export interface Cors {
  readonly allowCredentials: boolean;
  readonly origins: readonly Origin[];
}

/** None, for an origin or a method that is not allowed: the browser then blocks the call. */
export function corsHeaders(
  cors: Cors,
  request: IncomingHttpHeaders,
  preflightMethod: string | undefined,
): Pairs {
  const origin =
    cors.origins.find(({ url }) => url === request.origin) ?? cors.origins.find(({ url }) => url === '*');
  const isPublic = origin?.url === '*';
  if (!origin || (preflightMethod && !isPublic && !origin.methods?.includes(preflightMethod))) return [];

  const headers = {
    'Access-Control-Allow-Origin': origin.url,
    'Access-Control-Allow-Credentials': cors.allowCredentials && !isPublic ? 'true' : undefined,
    'Access-Control-Expose-Headers': origin.exposed?.join(', '),
    Vary: 'Origin',
    ...(preflightMethod && {
      'Access-Control-Allow-Methods': preflightMethod,
      'Access-Control-Allow-Headers': isPublic
        ? request['access-control-request-headers']
        : origin.headers?.join(', '),
      'Access-Control-Max-Age': origin.accessControlMaxAge?.toString(),
    }),
  };
  return Object.entries(headers).filter((pair): pair is [string, string] => Boolean(pair[1]));
}

function nameList(name: string, item: string, attribute: string): ElementSpec<string[]> {
  const itemSpec = defineElement({
    name: item,
    summary: 'One name of the list.',
    fields: { [attribute]: required(text) },
    create: (settings) => settings[attribute]!,
  });
  return listElement(name, itemSpec, 'A list for CORS.');
}

const origin: ElementSpec<Origin> = defineElement({
  name: 'http:origin',
  summary: 'An origin whose pages may call the listeners.',
  fields: {
    url: required(text),
    accessControlMaxAge: optional(integer),
    methods: child(nameList('http:allowed-methods', 'http:method', 'methodName')),
    headers: child(nameList('http:allowed-headers', 'http:header', 'headerName')),
    exposed: child(nameList('http:expose-headers', 'http:header', 'headerName')),
  },
  create: (settings) => settings,
});

const publicResource: ElementSpec<Origin> = defineElement({
  name: 'http:public-resource',
  summary: 'Lets pages of any origin call the listeners, without credentials.',
  fields: {},
  create: () => ({ url: '*' }),
});

const origins = listElement('http:origins', [origin, publicResource], 'The allowed origins.');

const corsInterceptor: ElementSpec<Cors> = defineElement({
  name: 'http:cors-interceptor',
  summary: 'Answers cross-origin requests from browsers.',
  fields: { allowCredentials: withDefault(flag, 'false'), origins: requiredChild(origins) },
  create: (settings) => settings,
});

export const listenerInterceptors: ElementSpec<Cors | undefined> = defineElement({
  name: 'http:listener-interceptors',
  summary: 'What every request passes through.',
  fields: { cors: child(corsInterceptor) },
  create: ({ cors }) => cors,
});
