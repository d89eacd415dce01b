import { Opaque } from '../../values/value.ts';

export class Uri extends Opaque {
  readonly typeName = 'Uri';
  readonly text: string;

  constructor(text: string) {
    super();
    this.text = text;
  }

  toString(): string {
    return this.text;
  }
}
