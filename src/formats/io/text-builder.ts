const MAX_LOOSE_PIECES = 1 << 10;

/** Joins pieces of text. With `+=` alone, millions of short pieces take many times the memory of their text. */
export class TextBuilder {
  private text = '';
  private count = 0;
  private loose: string[] = [];

  add(piece: string): void {
    if (++this.count <= MAX_LOOSE_PIECES) this.text += piece;
    else if (this.loose.push(piece) === MAX_LOOSE_PIECES) this.joinLoose();
  }

  build(): string {
    if (this.loose.length > 0) this.joinLoose();
    return this.text;
  }

  private joinLoose(): void {
    this.text += this.loose.join('');
    this.loose = [];
  }
}
