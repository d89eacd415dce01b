import { type Key, Namespace } from '../../values/key.ts';
import type { Shape } from '../../values/shape.ts';
import { XML_NAMESPACE } from './names.ts';

/** The empty prefix stands for the default namespace. */
export class Prefix {
  readonly text: string;
  /** What it stands for at the place that is being read. */
  namespace: Namespace | undefined = undefined;
  /** Some documents repeat a declaration on every record. */
  lastDeclared: Namespace | undefined = undefined;

  constructor(text: string) {
    this.text = text;
  }
}

/** The name of an element or attribute, with what its last use made. Like elements share those. */
export class Name {
  readonly spelling: string;
  readonly prefix: Prefix;
  readonly local: string;
  /** For `xmlns` and `xmlns:…`, the prefix that is declared. */
  readonly declares: Prefix | undefined;
  /** The name that followed it. Comparing with that is quicker than looking a name up. */
  next: Name | undefined = undefined;
  key: Key | undefined = undefined;
  attributeNames: readonly Name[] = [];
  childNames: readonly string[] = [];
  childShape: Shape | undefined = undefined;
  childKeys: readonly (Key | undefined)[] = [];

  constructor(spelling: string, prefixOf: (text: string) => Prefix) {
    const colon = spelling.indexOf(':');
    this.spelling = interned(spelling);
    this.prefix = prefixOf(spelling.slice(0, Math.max(colon, 0)));
    this.local = interned(spelling.slice(colon + 1));
    if (spelling === 'xmlns') this.declares = this.prefix;
    else this.declares = this.prefix.text === 'xmlns' ? prefixOf(this.local) : undefined;
  }
}

/** The names that have been read, and the namespace declarations in force. */
export class Vocabulary {
  private readonly names = new Map<string, Name>();
  private readonly prefixes = new Map<string, Prefix>();
  /** Innermost last, each with the namespace that it hides. */
  private readonly declarations: { prefix: Prefix; hidden: Namespace | undefined }[] = [];
  private last: Name | undefined = undefined;

  constructor() {
    this.prefixOf(XML_NAMESPACE.prefix).namespace = XML_NAMESPACE;
  }

  get size(): number {
    return this.names.size;
  }

  get declarationCount(): number {
    return this.declarations.length;
  }

  nameOf(spelling: string): Name {
    const { last } = this;
    let name = last?.next;
    if (name === undefined || name.spelling !== spelling) {
      name = this.names.get(spelling) ?? this.addName(spelling);
      if (last !== undefined) last.next = name;
    }
    this.last = name;
    return name;
  }

  declare(prefix: Prefix, uri: string): void {
    this.declarations.push({ prefix, hidden: prefix.namespace });
    if (prefix.lastDeclared?.uri !== uri) prefix.lastDeclared = new Namespace(prefix.text, interned(uri));
    prefix.namespace = uri === '' ? undefined : prefix.lastDeclared;
  }

  /** Ends all but the first `count` declarations. */
  keepDeclarations(count: number): void {
    while (this.declarations.length > count) {
      const { prefix, hidden } = this.declarations.pop()!;
      prefix.namespace = hidden;
    }
  }

  /** For documents whose names come from data. Not to be called inside a start tag. */
  forget(): void {
    this.names.clear();
    this.last = undefined;
    const declared = new Set(this.declarations.map(({ prefix }) => prefix));
    for (const [text, prefix] of this.prefixes) {
      if (prefix.namespace === undefined && !declared.has(prefix)) this.prefixes.delete(text);
    }
  }

  private addName(spelling: string): Name {
    const name = new Name(spelling, (text) => this.prefixOf(text));
    this.names.set(name.spelling, name);
    return name;
  }

  private prefixOf(text: string): Prefix {
    let prefix = this.prefixes.get(text);
    if (prefix === undefined) {
      prefix = new Prefix(interned(text));
      this.prefixes.set(prefix.text, prefix);
    }
    return prefix;
  }
}

/** The engine's one copy of the text, which is quick to compare and keeps none of the input in memory. */
function interned(text: string): string {
  return Object.keys({ __proto__: null, [text]: true })[0]!;
}
