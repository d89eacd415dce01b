import { createHash, timingSafeEqual } from 'node:crypto';
import type { IncomingHttpHeaders } from 'node:http';
import { isIP } from 'node:net';
import { Refusal } from './request.ts';

const SHORTEST_TOKEN = 16;

export interface AccessSettings {
  /** The address to bind to. */
  readonly host: string;
  /** More names by which it is reached, as through a proxy. */
  readonly hostNames: readonly string[];
  readonly token: string | undefined;
}

/** Why these settings would be unsafe, if they would. */
export function problemWith({ host, hostNames, token }: AccessSettings): string | undefined {
  const advice = 'Set HINNY_CONSOLE_TOKEN, for instance to the output of: openssl rand -hex 24';
  if (token !== undefined) {
    const isSound = token.length >= SHORTEST_TOKEN && /^[!-~]+$/.test(token);
    return isSound
      ? undefined
      : `A token is ${SHORTEST_TOKEN} or more ASCII characters, with no space. ${advice}`;
  }
  const exposed = [host, ...hostNames].find((name) => !isLoopback(name));
  return exposed && `Other machines could reach the console at ${exposed}, so it needs a token. ${advice}`;
}

/** Decides whose requests the console takes. */
export class Access {
  private readonly names: ReadonlySet<string>;
  private readonly tokenDigest: Buffer | undefined;

  constructor({ host, hostNames, token }: AccessSettings) {
    this.names = new Set([host, ...hostNames].map((name) => name.toLowerCase()));
    this.tokenDigest = token === undefined ? undefined : digestOf(token);
  }

  /** A site whose name has been pointed at this machine would otherwise count as the console's own origin. */
  checkHost({ host = '' }: IncomingHttpHeaders): void {
    const name = hostNameIn(`http://${host}`);
    const isOwnAddress = this.tokenDigest !== undefined && isIP(name) !== 0;
    if (isLoopback(name) || isOwnAddress || this.names.has(name)) return;
    throw new Refusal(
      403,
      'The console does not answer to this host name. Allow it with --console-host NAME.',
    );
  }

  checkOrigin({ origin, host, 'sec-fetch-site': site = 'none' }: IncomingHttpHeaders): void {
    // The browser's own word holds even behind a proxy that rewrites Host.
    if (site === 'same-origin') return;
    if (site === 'none' && (origin === undefined || origin.replace(/^https?:\/\//, '') === host)) return;
    throw new Refusal(403, 'The console takes no requests from other origins');
  }

  checkToken({ authorization = '' }: IncomingHttpHeaders): void {
    const given = /^Bearer +(.*)$/i.exec(authorization)?.[1] ?? '';
    if (!this.tokenDigest || timingSafeEqual(digestOf(given), this.tokenDigest)) return;
    throw new Refusal(401, 'Send the token as "Authorization: Bearer TOKEN"');
  }
}

function isLoopback(name: string): boolean {
  return name === 'localhost' || name === '::1' || (isIP(name) === 4 && name.startsWith('127.'));
}

function hostNameIn(url: string): string {
  return URL.canParse(url) ? new URL(url).hostname.replace(/^\[|\]$/g, '') : '';
}

function digestOf(token: string): Buffer {
  return createHash('sha256').update(token).digest();
}
