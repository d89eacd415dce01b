import { DataError } from './data-error.ts';

const PARAMETER = /;\s*([^\s;=]+)\s*=\s*(?:"((?:[^"\\]|\\.)*)"|([^;]*))/gs;
const TOKEN = /^[\w!#$%&'*+.^`|~-]+$/;

/** A MIME type. Its parameters carry the charset and the reader's options, whose names keep their case. */
export class MediaType {
  /** `type/subtype`, in lower case. */
  readonly essence: string;
  readonly parameters: ReadonlyMap<string, string>;

  constructor(essence: string, parameters: ReadonlyMap<string, string> = new Map()) {
    this.essence = essence;
    this.parameters = parameters;
  }

  static parse(text: string): MediaType {
    const essence = text.split(';', 1)[0]!.trim().toLowerCase();
    if (!/^[^\s/]+\/[^\s/]+$/.test(essence)) {
      throw new DataError(`"${text}" is not a MIME type such as application/json`);
    }
    const parameters = new Map<string, string>();
    for (const [, name, quoted, bare] of text.includes(';') ? text.matchAll(PARAMETER) : []) {
      const key = name!.toLowerCase() === 'charset' ? 'charset' : name!;
      parameters.set(key, quoted?.replace(/\\(["\\])/g, '$1') ?? bare!.trim());
    }
    return new MediaType(essence, parameters);
  }

  get charset(): string | undefined {
    return this.parameters.get('charset');
  }

  with(name: string, value: string): MediaType {
    return new MediaType(this.essence, new Map(this.parameters).set(name, value));
  }

  toString(): string {
    let text = this.essence;
    for (const [name, value] of this.parameters) {
      text += `; ${name}=${TOKEN.test(value) ? value : `"${value.replace(/["\\]/g, '\\$&')}"`}`;
    }
    return text;
  }
}

export const JAVA_TYPE: MediaType = new MediaType('application/java');
export const JSON_TYPE: MediaType = new MediaType('application/json');
export const TEXT_TYPE: MediaType = new MediaType('text/plain');
export const BINARY_TYPE: MediaType = new MediaType('application/octet-stream');
