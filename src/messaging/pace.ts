const MOST_MESSAGES = 1000;
export const MOST_BYTES_AHEAD: number = 8 << 20;
/** Fetching ahead aims at this much work. */
const HORIZON_MS = 200;

/** How many messages to fetch ahead: many for a fast flow, and few if it is slow or the messages are large. */
export class Pace {
  size: number;
  private readonly least: number;
  private readonly leastIfSmall: number;
  private since = performance.now();
  private messages = 0;
  private bytes = 0;

  /** `least` keeps the flow at work. A slow flow gets `leastIfSmall`, once its messages are known to be small. */
  constructor(least: number, leastIfSmall: number = least) {
    this.least = least;
    this.leastIfSmall = leastIfSmall;
    this.size = least;
  }

  /** Counts a message that has been taken, and returns whether `size` has changed. */
  count(bytes: number): boolean {
    this.bytes += bytes;
    if (++this.messages < this.size && this.bytes < MOST_BYTES_AHEAD) return false;
    const now = performance.now();
    const byTime = Math.max((this.messages * HORIZON_MS) / (now - this.since), this.leastIfSmall);
    const byBytes = (this.messages * MOST_BYTES_AHEAD) / this.bytes;
    const before = this.size;
    this.size = Math.max(this.least, Math.floor(Math.min(byTime, byBytes, before * 4, MOST_MESSAGES)));
    this.since = now;
    this.messages = 0;
    this.bytes = 0;
    return this.size !== before;
  }
}
