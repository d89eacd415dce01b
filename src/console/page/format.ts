const WHOLE = new Intl.NumberFormat('en', { maximumFractionDigits: 0 });
const COMPACT = new Intl.NumberFormat('en', { notation: 'compact', maximumSignificantDigits: 3 });
const UNITS: readonly [name: string, ms: number][] = [
  ['d', 86_400_000],
  ['h', 3_600_000],
  ['min', 60_000],
  ['s', 1000],
  ['ms', 1],
  ['µs', 0.001],
];

export function grouped(count: number): string {
  return WHOLE.format(count);
}

export function compact(count: number): string {
  return COMPACT.format(count);
}

export function counted(count: number, noun: string, plural = `${noun}s`): string {
  return `${grouped(count)} ${count === 1 ? noun : plural}`;
}

export function duration(ms: number): string {
  const [name, size] = UNITS.find(([, size]) => ms >= size) ?? UNITS.at(-1)!;
  const amount = ms / size;
  return `${amount < 10 ? Number(amount.toFixed(1)) : Math.round(amount)} ${name}`;
}

/** A span in whole units, as "5 min". */
export function roughly(ms: number): string {
  const [name, size] = UNITS.find(([, size]) => Math.max(ms, 1000) >= size)!;
  return `${Math.max(Math.floor(ms / size), 1)} ${name}`;
}

export function relative(time: number, now: number): string {
  if (time > now) return `in ${roughly(time - now)}`;
  return now - time < 1000 ? 'just now' : `${roughly(now - time)} ago`;
}

/** Text as it is, and other data as JSON. */
export function asText(value: unknown, indent = 0): string {
  return typeof value === 'string' ? value : JSON.stringify(value ?? null, null, indent);
}
