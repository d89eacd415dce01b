import type { MuleEvent } from '../../engine/event.ts';
import type { Dynamic } from '../../engine/expression.ts';
import { KnownAddresses } from '../../engine/known-addresses.ts';
import type { Message } from '../../engine/message.ts';
import { MuleError } from '../../engine/mule-error.ts';
import { type Evaluated, evaluating } from '../../engine/spec/evaluating.ts';
import { andThen, type MaybePromise } from '../../values/maybe-promise.ts';
import type { MediaType } from '../../values/media-type.ts';
import type { Data } from '../../values/value.ts';
import type { Authentication } from './authentication.ts';
import { outgoingBody } from './body.ts';
import { describe, type HttpRequest, type HttpResponse } from './client.ts';
import { errorTypeOfStatus, HttpErrors } from './errors.ts';
import { findHeader, type Pairs, wireToken, withDefaults } from './pairs.ts';
import type { RequestConfig, RequestOptions } from './request-config.ts';
import { type AddressParts, addressOf, loginIn, notAnAddress, urlWith } from './urls.ts';

const DEFAULT_TIMEOUT_MS = 10_000;
const METHODS_WITHOUT_BODY = ['GET', 'HEAD', 'OPTIONS'];

/** One request element. It overrides its configuration wherever both have a setting. */
interface RequestPlan extends RequestOptions {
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

/** The plan's settings over its configuration's. */
function settingsOf(plan: RequestPlan) {
  const { config, url } = plan;
  const address = {
    host: plan.host ?? config.host,
    port: plan.port ?? config.port,
    basePath: config.basePath,
    path: plan.path,
  };
  return {
    method: plan.method,
    url: url ?? addressFrom(config.protocol, evaluating(address)),
    uriParams: plan.uriParams,
    defaultQuery: config.defaultQuery,
    queryParams: plan.queryParams,
    defaultHeaders: config.defaultHeaders,
    headers: plan.headers,
    sendBodyMode: plan.sendBodyMode ?? config.sendBodyMode,
    responseTimeout: plan.responseTimeout ?? config.responseTimeout,
    followRedirects: plan.followRedirects ?? config.followRedirects,
  };
}

type Settings = Evaluated<ReturnType<typeof settingsOf>>;

export function requester(plan: RequestPlan): (event: MuleEvent) => Promise<Message> {
  const settings = evaluating(settingsOf(plan));
  const { client, authentication } = plan.config;
  const addresses = new KnownAddresses();
  return async (event) => {
    const request = await andThen(settings(event), (given) => requestOf(plan, given, event));
    const response = await addresses.reach(request.url.origin, () =>
      authentication ? sendAuthenticated(plan, authentication, request, event) : client.send(request),
    );
    const message = plan.messageOf(response);
    const { status, reason } = response;
    const isSuccess = plan.validator ? (await plan.validator(event))(status) : status < 400;
    if (isSuccess) return message;

    const description = `${describe(request)} failed: ${reason.toLowerCase()} (${status}).`;
    throw new MuleError(errorTypeOfStatus(status), description, {
      errorMessage: message,
      javaClass: 'org.mule.module.http.internal.request.ResponseValidatorException',
    });
  };
}

async function sendAuthenticated(
  plan: RequestPlan,
  authentication: Authentication,
  request: HttpRequest,
  event: MuleEvent,
): Promise<HttpResponse> {
  const { client } = plan.config;
  const send = (authorization: string): Promise<HttpResponse> =>
    client.send({ ...request, headers: withDefaults([['Authorization', authorization]], request.headers) });

  const authorization = await authentication.authorization(event);
  const response = await send(authorization);
  if (!authentication.shouldRenew) return response;
  const answer = Object.assign(event.fork(), plan.messageOf(response));
  const renews = await authentication.shouldRenew(answer, response.status, authorization);
  return renews ? send(await authentication.authorization(event)) : response;
}

function requestOf(plan: RequestPlan, settings: Settings, event: MuleEvent): MaybePromise<HttpRequest> {
  // Every message would fail alike, so this is an outage and not one message's fault.
  if (plan.url?.constant !== undefined && !/^\s*https?:\/\//i.test(settings.url)) {
    throw new MuleError(HttpErrors.CONNECTIVITY, notAnAddress(settings.url));
  }
  const { defaultHeaders = [], defaultQuery = [], queryParams = [], uriParams = [] } = settings;
  const {
    sendBodyMode = 'AUTO',
    responseTimeout: timeout = DEFAULT_TIMEOUT_MS,
    followRedirects = true,
  } = settings;
  const method = wireToken(settings.method.trim().toUpperCase(), 'an HTTP method');
  const url = urlWith(settings.url, uriParams, [...defaultQuery, ...queryParams]);
  const headers = withDefaults(loginIn(url), withDefaults(defaultHeaders, settings.headers ?? []));
  const sendsBody =
    sendBodyMode === 'AUTO' ? !METHODS_WITHOUT_BODY.includes(method) : sendBodyMode === 'ALWAYS';
  const write = (data: Data) => outgoingBody(data, findHeader(headers, 'content-type'), plan.objectType);
  const writing = sendsBody ? andThen(plan.body(event), write) : undefined;
  return andThen(writing, (body) => ({ method, url, headers, body, timeout, followRedirects }));
}

function addressFrom(protocol: string, parts: Dynamic<AddressParts>): Dynamic<string> {
  return (event) => andThen(parts(event), (given) => addressOf(protocol, given));
}
