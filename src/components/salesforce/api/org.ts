import type { MuleError } from '../../../engine/mule-error.ts';
import type { Runtime } from '../../../engine/runtime.ts';
import { toBinary, writeNow, writerFor } from '../../../formats/index.ts';
import { JSON_TYPE } from '../../../values/media-type.ts';
import type { Value } from '../../../values/value.ts';
import { LimitExceeded, LoginRefused } from '../errors.ts';
import type { Login, Session } from './login.ts';
import { errorFor, isExpiry, refusalIn } from './responses.ts';
import { Schema } from './schema.ts';
import type { Request, Response, Transport } from './transport.ts';

const FIRST_PAUSE_MS = 1000;
const LONGEST_PAUSE_MS = 300_000;

const compactJson = writerFor(JSON_TYPE, new Map([['indent', false]]));

export interface Call extends Request {
  /** The body, as a value. */
  readonly json?: Value | undefined;
}

interface OrgSettings {
  readonly transport: Transport;
  readonly login: Login;
  readonly apiVersion: number;
  readonly readTimeout: number;
  readonly loginTimeout: number;
}

/** One user's way into one org. It logs in on first use, and again when the session has expired. */
export class Org {
  readonly schema: Schema = new Schema(this);
  readonly runtime: Runtime;
  /** Where the paths of the REST API and of the older Bulk API start. */
  readonly rest: string;
  readonly bulk: string;
  /** How far Salesforce's clock is ahead of ours, give or take a second. */
  clockLead = 0;
  private readonly settings: OrgSettings;
  private session: Promise<Session> | undefined = undefined;
  private pause: { readonly error: MuleError; readonly length: number; readonly until: number } | undefined;

  constructor(settings: OrgSettings, runtime: Runtime) {
    this.settings = settings;
    this.runtime = runtime;
    this.rest = `/services/data/v${settings.apiVersion}.0`;
    this.bulk = `/services/async/${settings.apiVersion}.0`;
  }

  /** Resolves only to a successful answer. */
  async call(path: string, call: Call): Promise<Response> {
    const { pause } = this;
    if (pause && this.runtime.clock.now() < pause.until) throw copyOf(pause.error);
    try {
      const response = await this.exchange(path, call, true);
      if (this.pause === pause) this.pause = undefined;
      return response;
    } catch (error) {
      if (!(error instanceof LimitExceeded || error instanceof LoginRefused)) throw error;
      if (this.pause === pause) this.pauseFor(error);
      throw copyOf(error);
    }
  }

  /** More calls would only keep the allowance used up, or get the user locked out. */
  private pauseFor(error: MuleError): void {
    const length = this.pause ? Math.min(this.pause.length * 2, LONGEST_PAUSE_MS) : FIRST_PAUSE_MS;
    this.pause = { error, length, until: this.runtime.clock.now() + length };
    this.runtime.log.warn(`No calls go to Salesforce for ${length / 1000} s. ${error.message}`);
  }

  private async exchange(path: string, call: Call, mayLogIn: boolean): Promise<Response> {
    this.session ??= this.logIn();
    const used = this.session;
    const { token, instance } = await used;
    const response = await this.settings.transport.send(new URL(instance + path), {
      method: call.method,
      timeout: call.timeout ?? this.settings.readTimeout,
      body: call.json === undefined ? call.body : toBinary(writeNow(compactJson, call.json)),
      headers: {
        ...(path.startsWith(this.bulk) ? { 'x-sfdc-session': token } : { authorization: `Bearer ${token}` }),
        ...(call.json !== undefined && { 'content-type': 'application/json; charset=UTF-8' }),
        accept: 'application/json',
        ...call.headers,
      },
    });
    if (response.time) this.clockLead = response.time - this.runtime.clock.now();
    const refusal = refusalIn(response);
    if (!refusal) return response;
    if (!mayLogIn || !isExpiry(refusal)) throw errorFor(refusal);
    // Calls that were in flight together share one new login.
    if (this.session === used) this.session = undefined;
    return this.exchange(path, call, false);
  }

  private logIn(): Promise<Session> {
    const { login, transport, loginTimeout: timeout } = this.settings;
    const session = login((url, request) => transport.send(url, { ...request, timeout }));
    session.catch(() => {
      this.session = undefined;
    });
    return session;
  }
}

/** An error carries the place where it was thrown, so callers cannot share one. */
function copyOf({ type, message }: MuleError): MuleError {
  return type.identifier === 'LIMIT_EXCEEDED' ? new LimitExceeded(message) : new LoginRefused(message);
}
