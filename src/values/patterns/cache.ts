/** Patterns can come from data, so only so many are remembered. */
const MAX_ENTRIES = 1_000;

/** Remembers what `make` gives for each text. */
export function cached<T>(make: (text: string) => T): (text: string) => T {
  const entries = new Map<string, T>();
  return (text) => {
    let entry = entries.get(text);
    if (entry === undefined) {
      entry = make(text);
      if (entries.size >= MAX_ENTRIES) entries.clear();
      entries.set(text, entry);
    }
    return entry;
  };
}
