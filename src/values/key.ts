import type { DwObject } from './object.ts';
import { Opaque } from './value.ts';

export class Namespace extends Opaque {
  readonly typeName = 'Namespace';
  readonly prefix: string;
  readonly uri: string;

  constructor(prefix: string, uri: string) {
    super();
    this.prefix = prefix;
    this.uri = uri;
  }

  toString(): string {
    return this.uri;
  }
}

/** An object's key, with the XML namespace and attributes that it may carry. */
export class Key {
  readonly name: string;
  readonly namespace: Namespace | undefined;
  readonly attributes: DwObject | undefined;

  constructor(name: string, namespace?: Namespace, attributes?: DwObject) {
    this.name = name;
    this.namespace = namespace;
    this.attributes = attributes;
  }

  get isPlain(): boolean {
    return this.namespace === undefined && this.attributes === undefined;
  }
}
