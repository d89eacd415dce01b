/** Work on one file takes turns, in the order that it asked, across every connection of the process. */
const lastInLine = new Map<string, Promise<unknown>>();

export function inTurn<T>(keys: readonly string[], work: () => Promise<T>): Promise<T> {
  // Joining every line in one step rules out deadlock.
  const ahead = keys.map((key) => lastInLine.get(key));
  const mine = ahead.some(Boolean) ? Promise.allSettled(ahead).then(work) : work();
  const leave = (): void => {
    for (const key of keys) if (lastInLine.get(key) === mine) lastInLine.delete(key);
  };
  for (const key of keys) lastInLine.set(key, mine);
  mine.then(leave, leave);
  return mine;
}

/** Waits for the work that is in line now, without joining the line. */
export async function afterTurns(key: string): Promise<void> {
  await lastInLine.get(key)?.catch(() => {});
}
