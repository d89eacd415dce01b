import { MuleEvent } from '../../engine/event.ts';
import type { Dynamic, Expression } from '../../engine/expression.ts';
import { basicAuthorization } from '../../engine/http-pool.ts';
import { MuleError } from '../../engine/mule-error.ts';
import type { Runtime } from '../../engine/runtime.ts';
import type { TlsContext } from '../../engine/settings/tls.ts';
import { readData, toText } from '../../formats/index.ts';
import { Binary } from '../../values/binary.ts';
import { DwObject } from '../../values/object.ts';
import type { Value } from '../../values/value.ts';
import type { Authentication } from './authentication.ts';
import { FORM_TYPE, incomingPayload } from './body.ts';
import { describe, HttpClient, type HttpProxy, type HttpRequest } from './client.ts';
import { errorTypeOfStatus, HttpErrors } from './errors.ts';
import { httpUrl } from './urls.ts';

/** A token is replaced this long before it expires. */
const EXPIRY_MARGIN_MS = 5000;

interface ClientCredentialsSettings {
  readonly clientId: string;
  readonly clientSecret: string;
  readonly tokenUrl: string;
  readonly scopes: string | undefined;
  readonly credentialsInBody: boolean;
  readonly tls: TlsContext | undefined;
  readonly proxy?: HttpProxy | undefined;
  readonly responseAccessToken?: Expression | undefined;
  readonly responseExpiresIn?: Expression | undefined;
  readonly refreshTokenWhen?: Dynamic<boolean> | undefined;
}

interface Token {
  readonly header: string;
  readonly expiresAt: number;
}

/** OAuth 2's client-credentials grant. Requests at the same time share one token request. */
export class ClientCredentials implements Authentication {
  private readonly settings: ClientCredentialsSettings;
  private readonly runtime: Runtime;
  private readonly client: HttpClient;
  private token: Token | undefined = undefined;
  private fetching: Promise<Token> | undefined = undefined;

  constructor(settings: ClientCredentialsSettings, runtime: Runtime) {
    this.settings = settings;
    this.runtime = runtime;
    this.client = new HttpClient(settings, runtime);
  }

  async authorization(event: MuleEvent): Promise<string> {
    if (this.token && this.token.expiresAt > this.runtime.clock.now()) return this.token.header;
    this.fetching ??= this.fetchToken(event).finally(() => {
      this.fetching = undefined;
    });
    this.token = await this.fetching;
    return this.token.header;
  }

  async shouldRenew(response: MuleEvent, status: number, used: string): Promise<boolean> {
    const rejected = (await this.settings.refreshTokenWhen?.(response)) ?? (status === 401 || status === 403);
    if (rejected && this.token?.header === used) this.token = undefined;
    return rejected;
  }

  private async fetchToken(event: MuleEvent): Promise<Token> {
    const request = this.tokenRequest();
    const { status, contentType = 'application/json', body } = await this.client.send(request);
    if (status >= 300) {
      throw new MuleError(
        errorTypeOfStatus(status),
        `No OAuth token: ${describe(request)} answered ${status}.`,
      );
    }

    const answer = new MuleEvent(event.run, incomingPayload(body, contentType));
    const token = await pick(answer, this.settings.responseAccessToken, 'access_token');
    if (token === null) {
      throw new MuleError(HttpErrors.UNAUTHORIZED, `No OAuth token in the answer to ${describe(request)}.`);
    }
    const expiresIn = await pick(answer, this.settings.responseExpiresIn, 'expires_in');
    const seconds = Number(toText(expiresIn)) || Number.POSITIVE_INFINITY;
    return {
      header: `Bearer ${toText(token)}`,
      expiresAt: this.runtime.clock.now() + seconds * 1000 - EXPIRY_MARGIN_MS,
    };
  }

  private tokenRequest(): HttpRequest {
    const { clientId, clientSecret, tokenUrl, scopes, credentialsInBody } = this.settings;
    const form = new URLSearchParams({
      grant_type: 'client_credentials',
      ...(scopes && { scope: scopes }),
      ...(credentialsInBody && { client_id: clientId, client_secret: clientSecret }),
    });
    return {
      method: 'POST',
      url: httpUrl(tokenUrl),
      headers: credentialsInBody ? [] : [['Authorization', basicAuthorization(clientId, clientSecret)]],
      body: { bytes: Binary.of(Buffer.from(form.toString())), contentType: FORM_TYPE.essence },
      timeout: 60_000,
      followRedirects: false,
    };
  }
}

async function pick(
  answer: MuleEvent,
  expression: Expression | undefined,
  standardField: string,
): Promise<Value> {
  if (expression) return expression.evaluate(answer);
  const fields = readData(answer.payload);
  return (fields instanceof DwObject ? fields.get(standardField) : null) ?? null;
}
