import type { Secrets } from '../../engine/settings/secrets.ts';
import { type PropertySource, PropertyUnavailable } from '../../engine/spec/property-source.ts';
import { DataError } from '../../values/data-error.ts';
import type { ClassPath } from '../files/class-path.ts';

const SECRET_NAME =
  /passw|pwd|passphrase|secret|token(?![._-]?(url|uri|endpoint|path|type))|(api|private|access|encryption|secure|mule)[._-]?key/i;
const MAX_VALUE_LENGTH = 16 << 20;

export interface Filled {
  readonly text: string;
  /** The properties that have no value. Their placeholders are still in the text. */
  readonly missing: readonly string[];
  /** Those whose value is empty, as in a template that a deployment has yet to fill in. */
  readonly blank: readonly string[];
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
    const missing: string[] = [];
    const value = this.valueOf(name, missing, []);
    return missing.length > 0 ? undefined : value;
  }

  fill(text: string): Filled {
    const missing: string[] = [];
    const filled = this.fillIn(text, missing, []);
    const named = [...text.matchAll(/\$\{([^${}]+)\}/g)].map((match) => match[1]!);
    return { text: filled, missing, blank: named.filter((name) => this.get(name)?.trim() === '') };
  }

  private fillIn(text: string, missing: string[], trail: readonly string[]): string {
    let filled = '';
    let done = 0;
    for (let start = text.indexOf('${'); start >= 0; start = text.indexOf('${', done)) {
      const end = closingBrace(text, start);
      if (end < 0) break;
      const placeholder = text.slice(start, end + 1);
      if (text[start - 1] === '\\' && !this.allowsFallbacks)
        filled += text.slice(done, start - 1) + placeholder;
      else filled += text.slice(done, start) + (this.replacement(placeholder, missing, trail) ?? placeholder);
      if (filled.length > MAX_VALUE_LENGTH) throw new DataError(`${placeholder} expands past 16 MiB`);
      done = end + 1;
    }
    return filled + text.slice(done);
  }

  private replacement(placeholder: string, missing: string[], trail: readonly string[]): string | undefined {
    const alreadyMissing = missing.length;
    const content = this.fillIn(placeholder.slice(2, -1), missing, trail);
    if (missing.length > alreadyMissing) return undefined;

    const [, name = content, fallback] = (this.allowsFallbacks && /^([^:]*):(.*)$/s.exec(content)) || [];
    const value = this.valueOf(name, missing, trail) ?? fallback;
    if (value === undefined) missing.push(name);
    return value;
  }

  private valueOf(name: string, missing: string[], trail: readonly string[]): string | undefined {
    if (trail.includes(name)) {
      throw new DataError(`The property "${name}" refers to itself: ${[...trail, name].join(' → ')}`);
    }
    const written = this.lookUp(name);
    if (written === undefined) return undefined;
    const value = this.fillIn(written, missing, [...trail, name]);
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

function closingBrace(text: string, start: number): number {
  let depth = 0;
  for (let index = start + 1; index < text.length; index++) {
    if (text[index] === '{') depth++;
    else if (text[index] === '}' && --depth === 0) return index;
  }
  return -1;
}
