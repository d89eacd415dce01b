/** Whether the first `count` items are just the known ones, which like records can then share. */
export function areKnown<T>(items: readonly T[], count: number, known: readonly T[]): boolean {
  if (known.length !== count) return false;
  for (let index = 0; index < count; index++) if (items[index] !== known[index]) return false;
  return true;
}
