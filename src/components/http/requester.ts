import type { MuleEvent } from '../../engine/event.ts';
import type { Dynamic } from '../../engine/expression.ts';
import { KnownAddresses } from '../../engine/known-addresses.ts';
import type { Message } from '../../engine/message.ts';
import { MuleError } from '../../engine/mule-error.ts';
import { DataError } from '../../values/data-error.ts';
import type { MaybePromise } from '../../values/maybe-promise.ts';
import type { MediaType } from '../../values/media-type.ts';
import type { Data } from '../../values/value.ts';
import { outgoingBody } from './body.ts';
import { describe, type HttpRequest, type HttpResponse, httpUrl } from './client.ts';
import { errorTypeOfStatus, HttpErrors } from './errors.ts';
import { findHeader, type Pairs, withDefaults } from './pairs.ts';
import type { RequestConfig, RequestOptions } from './request-config.ts';

const DEFAULT_TIMEOUT_MS = 10_000;
const METHODS_WITHOUT_BODY = ['GET', 'HEAD', 'OPTIONS'];

/** One request element. It overrides its configuration wherever both have a setting. */
export interface RequestPlan extends RequestOptions {
  readonly config: RequestConfig;
  readonly method: Dynamic<string>;
  readonly url?: Dynamic<string> | undefined;
  readonly host?: Dynamic<string> | undefined;
  readonly port?: Dynamic<number> | undefined;
  readonly path?: Dynamic<string> | undefined;
  readonly headers: Dynamic<Pairs> | undefined;
  readonly uriParams: Dynamic<Pairs> | undefined;
  readonly queryParams: Dynamic<Pairs> | undefined;
  readonly validator: Dynamic<(status: number) => boolean> | undefined;
  /** How an object is written if no header says. */
  readonly objectType?: MediaType;
  body(event: MuleEvent): MaybePromise<Data>;
  /** The response as the flow sees it. */
  messageOf(response: HttpResponse): Message;
}

const addressesOf = new WeakMap<RequestPlan, KnownAddresses>();

export async function performRequest(plan: RequestPlan, event: MuleEvent): Promise<Message> {
  const request = await requestOf(plan, event);
  if (!addressesOf.has(plan)) addressesOf.set(plan, new KnownAddresses());
  const addresses = addressesOf.get(plan)!;
  const response = await addresses.reach(request.url.origin, () => sendAuthenticated(plan, request, event));
  const message = plan.messageOf(response);
  const isSuccess = (await plan.validator?.(event))?.(response.status) ?? response.status < 400;
  if (isSuccess) return message;

  const description = `${describe(request)} failed: ${response.reason.toLowerCase()} (${response.status}).`;
  throw new MuleError(errorTypeOfStatus(response.status), description, {
    errorMessage: message,
    javaClass: 'org.mule.module.http.internal.request.ResponseValidatorException',
  });
}

async function sendAuthenticated(
  plan: RequestPlan,
  request: HttpRequest,
  event: MuleEvent,
): Promise<HttpResponse> {
  const { client, authentication } = plan.config;
  if (!authentication) return client.send(request);
  const send = (authorization: string): Promise<HttpResponse> =>
    client.send({ ...request, headers: withDefaults([['Authorization', authorization]], request.headers) });

  const authorization = await authentication.authorization(event);
  const response = await send(authorization);
  if (!authentication.shouldRenew) return response;
  const answer = Object.assign(event.fork(), plan.messageOf(response));
  const renews = await authentication.shouldRenew(answer, response.status, authorization);
  return renews ? send(await authentication.authorization(event)) : response;
}

async function requestOf(plan: RequestPlan, event: MuleEvent): Promise<HttpRequest> {
  const { config } = plan;
  const method = (await plan.method(event)).toUpperCase();
  const headers = withDefaults(
    (await config.defaultHeaders?.(event)) ?? [],
    (await plan.headers?.(event)) ?? [],
  );
  const mode = (await (plan.sendBodyMode ?? config.sendBodyMode)?.(event)) ?? 'AUTO';
  const sendsBody = mode === 'AUTO' ? !METHODS_WITHOUT_BODY.includes(method) : mode === 'ALWAYS';
  return {
    method,
    url: await urlOf(plan, event),
    headers,
    body: sendsBody
      ? await outgoingBody(await plan.body(event), findHeader(headers, 'content-type'), plan.objectType)
      : undefined,
    timeout: (await (plan.responseTimeout ?? config.responseTimeout)?.(event)) ?? DEFAULT_TIMEOUT_MS,
    followRedirects: (await (plan.followRedirects ?? config.followRedirects)?.(event)) ?? true,
  };
}

async function urlOf(plan: RequestPlan, event: MuleEvent): Promise<URL> {
  const written = plan.url ? await plan.url(event) : await addressOf(plan, event);
  // Every message would fail alike, so this is an outage and not one message's fault.
  if (plan.url?.constant !== undefined && !/^\s*https?:\/\//i.test(written)) {
    throw new MuleError(
      HttpErrors.CONNECTIVITY,
      `"${written.split('?')[0]}" is not an http:// or https:// address`,
    );
  }
  const url = httpUrl(withUriParams(written.trim(), (await plan.uriParams?.(event)) ?? []));
  const query = [
    ...((await plan.config.defaultQuery?.(event)) ?? []),
    ...((await plan.queryParams?.(event)) ?? []),
  ];
  const encoded = query.map((pair) => pair.map((part) => encodeURIComponent(part.toWellFormed())).join('='));
  if (encoded.length > 0) url.search = [url.search.slice(1), ...encoded].filter(Boolean).join('&');
  return url;
}

async function addressOf({ config, ...plan }: RequestPlan, event: MuleEvent): Promise<string> {
  const host = (await (plan.host ?? config.host)?.(event))?.trim();
  if (!host || /[/?#@\\]/.test(host)) {
    throw new DataError(`"${host ?? ''}" is not a host name. Give a name alone, with no scheme or path`);
  }
  const port = await (plan.port ?? config.port)?.(event);
  const basePath = (await config.basePath(event)).replace(/^\/|\/$/g, '');
  const path = ((await plan.path?.(event)) ?? '').replace(/^\//, '');
  return `${config.protocol.toLowerCase()}://${host}${port ? `:${port}` : ''}/${[basePath, path].filter(Boolean).join('/')}`;
}

/** A value stays one segment, whatever it holds. */
function withUriParams(address: string, parameters: Pairs): string {
  return address.replace(/\{([\w.-]+)\}/g, (_, name: string) => {
    const value = parameters.find(([given]) => given === name)?.[1];
    if (value === undefined) throw new DataError(`The URI parameter {${name}} has no value`);
    if (value === '.' || value === '..') {
      throw new DataError(`The URI parameter {${name}} cannot be "${value}"`);
    }
    return encodeURIComponent(value.toWellFormed());
  });
}
