import { type Cursor, Sequence } from '../../values/sequence.ts';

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
    let index = 0;
    return { next: () => (index < length ? this.at(index++) : undefined) };
  }
}
