/** Keys can come from data, so only so many are remembered. */
const MAX_ENTRIES = 1_000;

/** Remembers what `make` gives for each key. */
export function cached<T, Key = string>(make: (key: Key) => T): (key: Key) => T {
  const entries = new Map<Key, T>();
  return (key) => {
    let entry = entries.get(key);
    if (entry === undefined) {
      entry = make(key);
      if (entries.size >= MAX_ENTRIES) entries.clear();
      entries.set(key, entry);
    }
    return entry;
  };
}
