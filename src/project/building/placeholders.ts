import type { Secrets } from '../../engine/settings/secrets.ts';
import { type PropertySource, PropertyUnavailable } from '../../engine/spec/property-source.ts';
import { DataError } from '../../values/data-error.ts';
import type { ClassPath } from '../files/class-path.ts';

const SECRET_NAME =
  /passw|pwd|passphrase|secret|token(?![._-]?(url|uri|endpoint|path|type))|(api|private|access|encryption|secure|mule)[._-]?key/i;
const MAX_VALUE_LENGTH = 16 << 20;
const MAX_DEPTH = 100;

export interface Filled {
  readonly text: string;
  /** The properties that have no value. Their placeholders are still in the text. */
  readonly missing: readonly string[];
  /** Those whose value is empty, as in a template that a deployment has yet to fill in. */
  readonly blank: readonly string[];
}

/** The state of filling in one text. */
interface Filling {
  readonly missing: string[];
  /** The properties that are being filled in, from the outermost. */
  readonly trail: string[];
  /** Those that are done. Without this, properties that each use another twice would take for ever. */
  readonly values: Map<string, string>;
}

export interface PropertyInputs {
  /** From `-D`. */
  readonly given: Readonly<Record<string, string>>;
  readonly environment: Readonly<Record<string, string | undefined>>;
  /** Such as `app.home`. */
  readonly builtIn: Readonly<Record<string, string>>;
}

/** An app's properties: `-D` first, then the environment, then its files, then its defaults. */
export class Properties {
  /** Whether `${name:fallback}` is understood, as it is in Mule 3. */
  allowsFallbacks = false;
  private readonly outside: ReadonlyMap<string, string | undefined>;
  private readonly builtIn: ReadonlyMap<string, string>;
  private readonly sources: PropertySource[] = [];
  private readonly defaults: PropertySource[] = [];
  private readonly classPath: ClassPath;
  private readonly secrets: Secrets;

  constructor({ given, environment, builtIn }: PropertyInputs, classPath: ClassPath, secrets: Secrets) {
    this.outside = new Map([...Object.entries(environment), ...Object.entries(given)]);
    this.builtIn = new Map(Object.entries(builtIn));
    this.classPath = classPath;
    this.secrets = secrets;
  }

  add(source: PropertySource): void {
    const list = source.isDefault ? this.defaults : this.sources;
    if (source.overridesEarlier) list.unshift(source);
    else list.push(source);
  }

  get(name: string): string | undefined {
    const filling = newFilling();
    const value = this.valueOf(name, filling);
    return filling.missing.length > 0 ? undefined : value;
  }

  fill(text: string): Filled {
    const filling = newFilling();
    const filled = this.fillIn(text, filling, 0);
    const named = [...text.matchAll(/\$\{([^${}]+)\}/g)].map((match) => match[1]!);
    const blank = named.filter((name) => filling.values.get(name)?.trim() === '');
    return { text: filled, missing: filling.missing, blank };
  }

  private fillIn(text: string, filling: Filling, depth: number): string {
    if (depth > MAX_DEPTH) throw new DataError(`Placeholders lead to others more than ${MAX_DEPTH} deep`);
    let filled = '';
    let done = 0;
    for (let start = text.indexOf('${'); start >= 0; start = text.indexOf('${', done)) {
      const end = closingBrace(text, start);
      if (end < 0) break;
      const placeholder = text.slice(start, end + 1);
      if (text[start - 1] === '\\' && !this.allowsFallbacks) {
        filled += text.slice(done, start - 1) + placeholder;
      } else {
        filled += text.slice(done, start) + (this.replacement(placeholder, filling, depth) ?? placeholder);
      }
      if (filled.length > MAX_VALUE_LENGTH) throw new DataError(`${placeholder} expands past 16 MiB`);
      done = end + 1;
    }
    return filled + text.slice(done);
  }

  private replacement(placeholder: string, filling: Filling, depth: number): string | undefined {
    const content = this.fillIn(placeholder.slice(2, -1), filling, depth + 1);
    // A name that is still incomplete has been reported by the part that it lacks.
    if (filling.missing.length > 0 && content.includes('${')) return undefined;

    const colon = this.allowsFallbacks ? content.indexOf(':') : -1;
    const name = colon < 0 ? content : content.slice(0, colon);
    const fallback = colon < 0 ? undefined : content.slice(colon + 1);
    const value = this.valueOf(name, filling, depth + 1) ?? fallback;
    if (value === undefined) filling.missing.push(name);
    return value;
  }

  private valueOf(name: string, filling: Filling, depth = 0): string | undefined {
    const { values, trail } = filling;
    if (values.has(name)) return values.get(name);
    if (trail.includes(name)) {
      throw new DataError(`The property "${name}" refers to itself: ${[...trail, name].join(' → ')}`);
    }
    const written = this.lookUp(name);
    if (written === undefined) return undefined;
    trail.push(name);
    const value = this.fillIn(written, filling, depth);
    trail.pop();
    values.set(name, value);
    if (SECRET_NAME.test(name)) this.secrets.add(value);
    return value;
  }

  private lookUp(name: string): string | undefined {
    if (name.startsWith('file::')) return this.fileText(name.slice('file::'.length));
    const outside = this.outside.get(name) ?? this.outside.get(name.replace(/^secure::/, ''));
    if (outside !== undefined) return outside;
    try {
      for (const source of [...this.sources, ...this.defaults]) {
        const value = source.get(name);
        if (value !== undefined) return value;
      }
    } catch (error) {
      if (!(error instanceof PropertyUnavailable)) throw error;
    }
    return this.builtIn.get(name);
  }

  private fileText(path: string): string {
    const resource = this.classPath.find(path);
    if (!resource) throw new DataError(`The app has no resource "${path}"`);
    return new TextDecoder().decode(resource.bytes);
  }
}

function newFilling(): Filling {
  return { missing: [], trail: [], values: new Map() };
}

function closingBrace(text: string, start: number): number {
  let depth = 0;
  for (let index = start + 1; index < text.length; index++) {
    if (text[index] === '{') depth++;
    else if (text[index] === '}' && --depth === 0) return index;
  }
  return -1;
}
