import { useEffect, useState } from 'preact/hooks';
import { queryOf } from './route.ts';
import { SharedValue, useShared } from './shared-value.ts';

const TOKEN_KEY = 'hinny-token';
const REFRESH_MS = 1000;
/** A slow answer is asked for less often, so that watching takes a small share of the app's time. */
const REST_PER_WORK = 20;
const LONGEST_REST_MS = 20_000;
const ANSWER_WITHIN_MS = 30_000;

class ApiError extends Error {
  /** 0 if there was no answer. */
  readonly status: number;

  constructor(status: number, message: string) {
    super(message);
    this.status = status;
  }
}

export interface Live<T> {
  readonly data?: T | undefined;
  readonly error?: ApiError | undefined;
  /** Whether the data answers an earlier question. */
  readonly isStale?: boolean;
}

export const notice = new SharedValue<{ readonly text: string; readonly isError: boolean } | undefined>(
  undefined,
);
/** Goes up whenever what is shown should be read again at once. */
const revision = new SharedValue(0);

document.addEventListener('visibilitychange', refresh);

function refresh(): void {
  revision.set(revision.value + 1);
}

export function hasToken(): boolean {
  return sessionStorage.getItem(TOKEN_KEY) !== null;
}

export function setToken(token: string): void {
  sessionStorage.setItem(TOKEN_KEY, token);
  refresh();
}

async function request<T>(path: string, options: RequestInit): Promise<T> {
  const headers = new Headers({ 'content-type': 'application/json' });
  if (hasToken()) headers.set('authorization', `Bearer ${sessionStorage.getItem(TOKEN_KEY)}`);
  const unanswered = (): never => {
    throw new ApiError(0, 'The app does not answer');
  };
  const response = await fetch(`api/${path}`, { ...options, headers }).catch(unanswered);
  const body = await response.json().catch(unanswered);
  if (!response.ok) throw new ApiError(response.status, body.error);
  return body;
}

/** Reads from the API again and again, while the page can be seen. The last answer stays until the next. */
export function useLive<T>(name: string, query: Record<string, string | undefined> = {}): Live<T> {
  const path = name + queryOf(query);
  const [live, setLive] = useState<Live<T> & { readonly path?: string }>({});
  const turn = useShared(revision);
  useEffect(() => {
    let timer: number | undefined;
    let isWanted = true;
    const read = async (): Promise<void> => {
      const began = performance.now();
      const outcome = await request<T>(path, { signal: AbortSignal.timeout(ANSWER_WITHIN_MS) }).then(
        (data) => ({ data, path, error: undefined }),
        (error: ApiError) => ({ error }),
      );
      if (!isWanted) return;
      setLive((before) => ({ ...before, ...outcome }));
      const rest = Math.min(
        Math.max(REFRESH_MS, REST_PER_WORK * (performance.now() - began)),
        LONGEST_REST_MS,
      );
      if (!document.hidden) timer = window.setTimeout(read, rest);
    };
    void read();
    return () => {
      isWanted = false;
      clearTimeout(timer);
    };
  }, [path, turn]);
  return { ...live, isStale: live.path !== path };
}

/** Does something, and tells the operator how it went. Resolves to whether it worked. */
export async function act(name: string, body: object, done: (changed: number) => string): Promise<boolean> {
  try {
    const { changed } = await request<{ changed: number }>(name, {
      method: 'POST',
      body: JSON.stringify(body),
    });
    notice.set({ text: done(changed), isError: false });
    return true;
  } catch (error) {
    notice.set({ text: (error as ApiError).message, isError: true });
    return false;
  } finally {
    refresh();
  }
}
