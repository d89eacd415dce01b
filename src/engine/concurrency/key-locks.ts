/** Lets one piece of work at a time have a key, in the order that they asked. */
export class KeyLocks {
  private readonly lastInLine = new Map<string, Promise<unknown>>();

  run<T>(key: string, work: () => Promise<T>): Promise<T> {
    return this.runWithAll([key], work);
  }

  runWithAll<T>(keys: readonly string[], work: () => Promise<T>): Promise<T> {
    const { lastInLine } = this;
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
  async settled(key: string): Promise<void> {
    await this.lastInLine.get(key)?.catch(() => {});
  }
}
