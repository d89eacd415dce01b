/** Work on one file takes turns, in the order that it asked, across every connection of the process. */
const lastInLine = new Map<string, Promise<unknown>>();

export async function inTurn<T>(keys: readonly string[], work: () => Promise<T>): Promise<T> {
  // Joining every line in one step rules out deadlock.
  const ahead = keys.map((key) => lastInLine.get(key));
  const mine = ahead.some(Boolean) ? Promise.allSettled(ahead).then(work) : work();
  for (const key of keys) lastInLine.set(key, mine);
  try {
    return await mine;
  } finally {
    for (const key of keys) if (lastInLine.get(key) === mine) lastInLine.delete(key);
  }
}

/** Waits for the work that is in line now, without joining the line. */
export async function afterTurns(key: string): Promise<void> {
  await lastInLine.get(key)?.catch(() => {});
}
