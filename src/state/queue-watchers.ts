/** Who wants to hear of new items, by queue. */
export class QueueWatchers {
  private readonly listeners = new Map<string, Set<() => void>>();

  get isEmpty(): boolean {
    return this.listeners.size === 0;
  }

  get queues(): string[] {
    return [...this.listeners.keys()];
  }

  add(queue: string, listener: () => void): () => void {
    const listeners = this.listeners.get(queue) ?? new Set();
    this.listeners.set(queue, listeners.add(listener));
    return () => {
      if (listeners.delete(listener) && listeners.size === 0) this.listeners.delete(queue);
    };
  }

  notify(queues: Iterable<string> = this.listeners.keys()): void {
    for (const queue of [...queues]) {
      for (const listener of [...(this.listeners.get(queue) ?? [])]) listener();
    }
  }
}
