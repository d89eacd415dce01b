// The Broker API of Anypoint MQ.
import type { Dispatcher } from 'undici';
import { CoreErrors, defineErrors, type ErrorType } from '../../engine/error-type.ts';
import { MuleError, messageOf } from '../../engine/mule-error.ts';
import type { Runtime } from '../../engine/runtime.ts';
import type { TlsContext } from '../../engine/settings/tls.ts';
import { readContent, toJs } from '../../formats/index.ts';
import { MAX_MESSAGE_BYTES } from '../../messaging/values.ts';
import { Content } from '../../values/content.ts';
import { JSON_TYPE } from '../../values/media-type.ts';
import { onDemand } from '../../values/on-demand.ts';
import type { Value } from '../../values/value.ts';

export const MqErrors = defineErrors('ANYPOINT-MQ', {
  PUBLISHING: CoreErrors.ANY,
  ILLEGAL_BODY: 'PUBLISHING',
  CONSUMING: CoreErrors.ANY,
  TIMEOUT: 'CONSUMING',
  ACKING: CoreErrors.ANY,
  NACKING: CoreErrors.ANY,
  DESTINATION_NOT_FOUND: CoreErrors.ANY,
});

const undici = onDemand<typeof import('undici')>('undici');
/** Longer than the longest poll. */
const SILENCE_MS = 60_000;
const SHOWN_CHARACTERS = 200;

export interface MqSettings {
  readonly url: URL;
  readonly clientId: string;
  readonly clientSecret: string;
  readonly tls: TlsContext | undefined;
  readonly proxy: { readonly uri: string; readonly token: string | undefined } | undefined;
  readonly connectionTimeout: number;
}

export interface Call {
  readonly method: 'GET' | 'PUT' | 'PATCH' | 'DELETE';
  readonly destination: string;
  /** What follows `messages` in the URL. */
  readonly rest: string;
  readonly body?: string;
  readonly refusal: ErrorType;
  readonly signal?: AbortSignal;
}

interface Grant {
  readonly token: string;
  /** The URL of the environment. */
  readonly base: string;
}

interface Answer {
  readonly status: number;
  readonly text: string;
}

export class MqClient {
  private readonly settings: MqSettings;
  private readonly runtime: Runtime;
  private dispatcher: Dispatcher | undefined = undefined;
  private grant: Promise<Grant> | undefined = undefined;

  constructor(settings: MqSettings, runtime: Runtime) {
    this.settings = settings;
    this.runtime = runtime;
    // First in the list is last to run, after the subscribers have given back their messages.
    runtime.stopHooks.unshift(() => this.dispatcher?.destroy());
  }

  logIn(): Promise<Grant> {
    this.grant ??= this.requestGrant().catch((error) => {
      this.grant = undefined;
      throw error;
    });
    return this.grant;
  }

  /** Resolves to the JSON of the answer, or null if there is none. */
  async call({ method, destination, rest, body, refusal, signal }: Call): Promise<Value> {
    for (let isFirst = true; ; isFirst = false) {
      const granted = this.logIn();
      const { token, base } = await granted;
      const url = `${base}/destinations/${segment(destination)}/messages${rest}`;
      const { status, text } = await this.send(url, { method, body, signal }, `bearer ${token}`);
      if (status === 401 && this.grant === granted) this.grant = undefined;
      if (status === 401 && isFirst) continue;
      if (status < 300) return parse(text);
      throw new MuleError(
        errorTypeOf(status, refusal),
        `Anypoint MQ answered ${status} for "${destination}": ${text.slice(0, SHOWN_CHARACTERS)}`,
      );
    }
  }

  private async requestGrant(): Promise<Grant> {
    const { url, clientId, clientSecret } = this.settings;
    const base = url.href.replace(/\/+$/, '');
    // The URL of a connected app names its environment. A client app learns its own with the token.
    const isConnectedApp = base.includes('/environments/');
    const tokenUrl = new URL(
      isConnectedApp ? '/accounts/api/v2/oauth2/token' : '/accounts/oauth2/token',
      url,
    );
    tokenUrl.hostname = url.hostname.replace(/^mq-[a-z0-9-]+\.(?=(.+\.)?anypoint\.mulesoft\.com$)/, '');
    const body = JSON.stringify({
      client_id: clientId,
      client_secret: clientSecret,
      grant_type: 'client_credentials',
    });
    const { status, text } = await this.send(tokenUrl.href, { method: 'POST', body });
    const reply =
      status === 200
        ? (toJs(parse(text)) as { access_token?: string; simple_client?: Record<string, string> } | null)
        : null;
    const { orgId, envId } = reply?.simple_client ?? {};
    if (!reply?.access_token || !(isConnectedApp || (orgId && envId))) {
      throw new MuleError(
        MqErrors.CONNECTIVITY,
        `Anypoint MQ gave no token (status ${status}). Check the URL, clientId and clientSecret`,
      );
    }
    this.runtime.secrets.add(reply.access_token);
    return {
      token: reply.access_token,
      base: isConnectedApp ? base : `${base}/organizations/${orgId}/environments/${envId}`,
    };
  }

  private async send(
    url: string,
    request: Pick<Dispatcher.RequestOptions, 'method' | 'body' | 'signal'>,
    authorization?: string,
  ): Promise<Answer> {
    const headers = {
      authorization,
      ...(request.body !== undefined && { 'content-type': 'application/json' }),
    };
    this.dispatcher ??= this.newDispatcher();
    try {
      const response = await undici().request(url, { ...request, headers, dispatcher: this.dispatcher });
      return { status: response.statusCode, text: await response.body.text() };
    } catch (error) {
      throw new MuleError(
        MqErrors.CONNECTIVITY,
        `Could not reach Anypoint MQ at ${new URL(url).host}: ${messageOf(error)}`,
      );
    }
  }

  private newDispatcher(): Dispatcher {
    const { tls, proxy, connectionTimeout: timeout } = this.settings;
    const limits = {
      headersTimeout: SILENCE_MS,
      bodyTimeout: SILENCE_MS,
      maxResponseSize: 2 * MAX_MESSAGE_BYTES,
    };
    const connect = { ...tls?.options(), timeout };
    return proxy
      ? new (undici().ProxyAgent)({ ...limits, ...proxy, requestTls: connect })
      : new (undici().Agent)({ ...limits, connect });
  }
}

/** One part of a path. Dots alone would climb out of it, even when escaped. */
export function segment(name: string): string {
  if (/^\.*$/.test(name)) {
    throw new MuleError(
      MqErrors.DESTINATION_NOT_FOUND,
      `"${name}" cannot be the name of a destination or a message`,
    );
  }
  return encodeURIComponent(name);
}

function parse(text: string): Value {
  try {
    return text.trim() === '' ? null : readContent(new Content(text, JSON_TYPE));
  } catch (error) {
    throw new MuleError(MqErrors.CONNECTIVITY, `The answer of Anypoint MQ is not JSON: ${messageOf(error)}`);
  }
}

function errorTypeOf(status: number, refusal: ErrorType): ErrorType {
  if (status === 401 || status === 429 || status >= 500) return MqErrors.CONNECTIVITY;
  const isMissing = status === 404 && (refusal === MqErrors.PUBLISHING || refusal === MqErrors.CONSUMING);
  return isMissing ? MqErrors.DESTINATION_NOT_FOUND : refusal;
}
