/** Work runs synchronously for as long as it can, and returns a promise only once it has to wait. */
export type MaybePromise<T> = T | Promise<T>;

/** Not called `then`: a module that exports that name passes for a promise when it is imported. */
export function andThen<T, U>(value: MaybePromise<T>, next: (value: T) => MaybePromise<U>): MaybePromise<U> {
  return value instanceof Promise ? value.then(next) : next(value);
}

/** `try` and `catch` for work that may fail at once or later. */
export function attempt<T>(
  work: () => MaybePromise<T>,
  recover: (error: unknown) => MaybePromise<T>,
): MaybePromise<T> {
  try {
    const result = work();
    return result instanceof Promise ? result.catch(recover) : result;
  } catch (error) {
    return recover(error);
  }
}

/** `Promise.all` that stays synchronous when every value is ready. */
export function all<const T extends readonly unknown[]>(
  values: T,
): MaybePromise<{ -readonly [K in keyof T]: Awaited<T[K]> }> {
  const waiting = values.some((value) => value instanceof Promise);
  return waiting ? Promise.all(values) : (values as { -readonly [K in keyof T]: Awaited<T[K]> });
}

/** `try` and `finally` for work that may end at once or later. */
export function always<T>(work: () => MaybePromise<T>, cleanUp: () => void): MaybePromise<T> {
  let result: MaybePromise<T>;
  try {
    result = work();
  } catch (error) {
    cleanUp();
    throw error;
  }
  if (result instanceof Promise) return result.finally(cleanUp);
  cleanUp();
  return result;
}
