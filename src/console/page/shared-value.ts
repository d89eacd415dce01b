import { useEffect, useState } from 'preact/hooks';

/** A value outside the tree of components, which those that use it follow. */
export class SharedValue<T> {
  value: T;
  private readonly listeners = new Set<(value: T) => void>();

  constructor(value: T) {
    this.value = value;
  }

  set(value: T): void {
    this.value = value;
    for (const listener of this.listeners) listener(value);
  }

  subscribe(listener: (value: T) => void): () => void {
    this.listeners.add(listener);
    listener(this.value);
    return () => this.listeners.delete(listener);
  }
}

export function useShared<T>(shared: SharedValue<T>): T {
  const [value, setValue] = useState(shared.value);
  useEffect(() => shared.subscribe(setValue), [shared]);
  return value;
}
