import { DataError } from '../../values/data-error.ts';
import { type Cursor, Sequence } from '../../values/sequence.ts';

/** The most numbers of a range that may be gone through. A longer one can still be counted and indexed. */
const MAX_WALKED = 10_000_000;

/** A longer range usually stands for "until found", so its start can be gone through too. */
const HEAD_OF_LONGER = 100_000;

/** `from to to`: whole numbers with both ends included, counting down if `to` is the smaller. */
export class Range extends Sequence {
  readonly from: number;
  readonly to: number;

  constructor(from: number, to: number) {
    super();
    this.from = from;
    this.to = to;
  }

  override get knownLength(): number {
    return Math.abs(this.to - this.from) + 1;
  }

  at(index: number): number {
    return this.to < this.from ? this.from - index : this.from + index;
  }

  protected start(): Cursor {
    const length = this.knownLength;
    const end = length > MAX_WALKED ? HEAD_OF_LONGER : length;
    let index = 0;
    return { next: () => (index < end ? this.at(index++) : this.afterWalk()) };
  }

  private afterWalk(): undefined {
    if (this.knownLength <= MAX_WALKED) return undefined;
    throw new DataError(
      `The range ${this.from} to ${this.to} is too long to go through. The limit is ${MAX_WALKED} numbers`,
    );
  }
}
