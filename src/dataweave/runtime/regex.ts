import { Opaque } from '../../values/value.ts';

export class Regex extends Opaque {
  readonly typeName = 'Regex';
  /** In Java's syntax, as the script wrote it. */
  readonly source: string;

  constructor(source: string) {
    super();
    this.source = source;
  }

  toString(): string {
    return this.source;
  }
}
