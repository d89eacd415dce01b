import type { CookieJar, SerializedCookie } from 'tough-cookie';
import { onDemand } from '../../values/on-demand.ts';

const toughCookie = onDemand<typeof import('tough-cookie')>('tough-cookie');

/** A cookie with no path gets that of its request, so a server can set a new one for every record. */
const KEPT_COOKIES = 300;

/** The cookies that servers have set. Those that have gone unused longest make way for new ones. */
export class Cookies {
  private jar: CookieJar | undefined = undefined;
  private setSinceTrim = 0;

  headerFor(url: URL): string | undefined {
    return this.jar?.getCookieStringSync(url.href);
  }

  keep(header: string, url: URL): void {
    this.jar ??= new (toughCookie().CookieJar)();
    this.jar.setCookieSync(header, url.href, { ignoreError: true });
    if (++this.setSinceTrim < KEPT_COOKIES) return;
    this.setSinceTrim = 0;
    this.jar = trimmed(this.jar);
  }
}

/** A new jar, since an old one keeps each domain and path that it has ever held. */
function trimmed(jar: CookieJar): CookieJar {
  const saved = jar.serializeSync()!;
  const lastUse = ({ lastAccessed }: SerializedCookie): number => Date.parse(lastAccessed as string);
  const cookies = saved.cookies.sort((a, b) => lastUse(a) - lastUse(b)).slice(-KEPT_COOKIES);
  return toughCookie().CookieJar.deserializeSync({ ...saved, cookies });
}
