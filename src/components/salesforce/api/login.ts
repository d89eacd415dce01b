import { sign } from 'node:crypto';
import { connectionFailed, LimitExceeded, LoginRefused } from '../errors.ts';
import { errorFor, plainJson, refusalIn } from './responses.ts';
import type { Request, Response } from './transport.ts';

export const DEFAULT_API_VERSION = 60;

const ASSERTION_SECONDS = 120;

export interface Session {
  readonly token: string;
  /** The origin of the org's own server. */
  readonly instance: string;
}

export type Send = (url: URL, request: Request) => Promise<Response>;
export type Login = (send: Send) => Promise<Session>;

/** `password` has the security token on its end. A URL with no path gets the usual one. */
export function soapLogin(url: URL, username: string, password: string): Login {
  const endpoint = url.pathname === '/' ? new URL(`/services/Soap/u/${DEFAULT_API_VERSION}.0`, url) : url;
  const body =
    '<Envelope xmlns="http://schemas.xmlsoap.org/soap/envelope/"><Body><login xmlns="urn:partner.soap.sforce.com">' +
    `<username>${xmlText(username)}</username><password>${xmlText(password)}</password></login></Body></Envelope>`;
  const headers = { 'content-type': 'text/xml; charset=UTF-8', soapaction: '""' };
  return async (send) => {
    const response = await send(endpoint, { method: 'POST', headers, body });
    const xml = response.body.bytes().toString();
    const textOf = (name: string): string | undefined => new RegExp(`<${name}>([^<]*)<`).exec(xml)?.[1];
    const fault = textOf('faultstring');
    if (fault) throw fault.includes('REQUEST_LIMIT_EXCEEDED') ? new LimitExceeded(fault) : refused(fault);
    return sessionOf(textOf('sessionId'), textOf('serverUrl'), endpoint, response);
  };
}

export function oauthLogin(url: URL, form: () => Record<string, string>): Login {
  const endpoint = url.pathname === '/' ? new URL('/services/oauth2/token', url) : url;
  const headers = { 'content-type': 'application/x-www-form-urlencoded', accept: 'application/json' };
  return async (send) => {
    const response = await send(endpoint, {
      method: 'POST',
      headers,
      body: `${new URLSearchParams(form())}`,
    });
    const refusal = refusalIn(response);
    if (refusal && refusal.status >= 500) throw errorFor(refusal);
    if (refusal) throw refused(`${refusal.code}: ${refusal.message}`);
    const grant = plainJson<{ access_token?: string; instance_url?: string }>(response);
    return sessionOf(grant.access_token, grant.instance_url, endpoint, response);
  };
}

export function jwtForm(
  claims: { readonly iss: string; readonly sub: string; readonly aud: string },
  privateKey: string,
  now: number,
): Record<string, string> {
  const exp = Math.floor(now / 1000) + ASSERTION_SECONDS;
  const signed = [{ alg: 'RS256' }, { ...claims, exp }]
    .map((part) => Buffer.from(JSON.stringify(part)).toString('base64url'))
    .join('.');
  const signature = sign('sha256', Buffer.from(signed), privateKey).toString('base64url');
  return { grant_type: 'urn:ietf:params:oauth:grant-type:jwt-bearer', assertion: `${signed}.${signature}` };
}

function sessionOf(token: string | undefined, server = '', endpoint: URL, { status }: Response): Session {
  if (token && URL.canParse(server)) return { token, instance: new URL(server).origin };
  throw connectionFailed(
    `${endpoint.origin}${endpoint.pathname} gave no Salesforce session (HTTP ${status})`,
  );
}

function refused(reason: string): LoginRefused {
  return new LoginRefused(`Salesforce refused the login: ${reason}`);
}

function xmlText(text: string): string {
  return text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');
}
