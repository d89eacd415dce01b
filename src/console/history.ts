/** How much was done in each of the last seconds. */
export class History {
  private readonly seconds: number;
  private readonly amounts = new Map<number, number>();

  constructor(seconds: number) {
    this.seconds = seconds;
  }

  /** Spreads the amount evenly between two times, so that the rhythm of reports does not show. */
  add(amount: number, fromMs: number, toMs: number): void {
    if (amount <= 0) return;
    const to = toMs / 1000;
    const from = Math.min(fromMs, toMs - 1) / 1000;
    const oldest = Math.floor(to) - this.seconds - 1;
    for (let second = Math.max(Math.floor(from), oldest); second < to; second++) {
      const share = (Math.min(second + 1, to) - Math.max(second, from)) / (to - from);
      this.amounts.set(second, (this.amounts.get(second) ?? 0) + amount * share);
    }
    for (const second of this.amounts.keys()) {
      if (second >= oldest) break;
      this.amounts.delete(second);
    }
  }

  /** Oldest first. It ends a second ago, since reports on the latest second are still to come. */
  rates(nowMs: number): number[] {
    const first = Math.floor(nowMs / 1000) - 1 - this.seconds;
    return Array.from(
      { length: this.seconds },
      (_, index) => Math.round((this.amounts.get(first + index) ?? 0) * 100) / 100,
    );
  }
}
