/** A short text that is met or written often, such as a key, encoded once so that it is handled four bytes at a time. */
export class Phrase {
  readonly length: number;
  /** The last is filled up with zeros. */
  readonly words: number[] = [];
  /** The bits of the last word that count. */
  readonly lastMask: number;

  constructor(text: string) {
    this.length = Buffer.byteLength(text);
    const padded = Buffer.allocUnsafe(this.length + 3).fill(0);
    padded.write(text);
    for (let at = 0; at < this.length; at += 4) this.words.push(padded.readInt32LE(at));
    this.lastMask = (-1 >>> (8 * (this.words.length * 4 - this.length))) | 0;
  }
}
