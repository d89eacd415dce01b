import { CoreErrors } from '../../engine/error-type.ts';
import { MuleError } from '../../engine/mule-error.ts';
import { ConfigError, type ElementSpec, type Role } from '../../engine/spec/element.ts';
import { FLOW } from '../../engine/spec/roles.ts';
import { didYouMean } from '../../values/did-you-mean.ts';
import { AlreadyReported } from '../diagnostics.ts';
import type { XmlNode } from '../files/xml-tree.ts';

/** Each hint compares a name with all the others. */
const MOST_HINTS = 100;

export interface Global {
  readonly name: string | undefined;
  readonly node: XmlNode;
  /** Absent if the element is unknown or refused. */
  readonly spec: ElementSpec<unknown> | undefined;
  status: 'waiting' | 'building' | 'built' | 'failed';
  value?: unknown;
}

/** An app's top-level elements. Each is built once, when it is first needed. */
export class Globals {
  readonly all: Global[] = [];
  /** Set when a file could not be read, so that what it may define is not reported as missing. */
  incomplete = false;
  /** The domain that the app names, if it was not found. */
  absentDomain: string | undefined = undefined;
  private hintsGiven = 0;
  private readonly byName = new Map<string, Global>();
  private readonly build: (global: Global) => unknown;

  constructor(build: (global: Global) => unknown) {
    this.build = build;
  }

  /** Returns the element that already has the name, if there is one. */
  declare(global: Global): Global | undefined {
    this.all.push(global);
    if (global.name === undefined) return undefined;
    const earlier = this.byName.get(global.name);
    if (!earlier) this.byName.set(global.name, global);
    return earlier;
  }

  has(name: string): boolean {
    return this.byName.has(name);
  }

  get<T>(role: Role<T>, name: string): T {
    return this.valueOf(this.find(role, name)) as T;
  }

  late<T>(role: Role<T>, name: string): () => T {
    const global = this.find(role, name);
    return () => {
      // Only a test runs an app that has errors.
      if (global.status === 'failed') {
        throw new MuleError(CoreErrors.CRITICAL, `"${name}" could not be loaded`);
      }
      return global.value as T;
    };
  }

  ofRole<T>(role: Role<T>): T[] {
    return this.all.filter(({ spec }) => spec?.role === role).map((global) => this.valueOf(global) as T);
  }

  valueOf(global: Global): unknown {
    if (global.status === 'building') throw new ConfigError(`"${global.name}" refers to itself`);
    if (global.status === 'failed') throw new AlreadyReported();
    if (global.status === 'waiting') {
      global.status = 'building';
      try {
        global.value = this.build(global);
        global.status = 'built';
      } catch (error) {
        global.status = 'failed';
        throw error;
      }
    }
    return global.value;
  }

  private find(role: Role<unknown>, name: string): Global {
    const global = this.byName.get(name);
    if (global?.spec?.role === role) return global;
    if (global ? !global.spec : this.incomplete) throw new AlreadyReported();

    const code = 'missing-reference';
    if (global) throw new ConfigError(`"${name}" is a <${global.node.name}>, not a ${role.label}`, { code });
    if (this.absentDomain && role !== FLOW) {
      const message = `The ${role.label} "${name}" is left to the domain "${this.absentDomain}". Pass its folder with --domain.`;
      throw new ConfigError(message, { code: 'missing-domain' });
    }
    const hint =
      this.likelyName(role, name) || (role === FLOW ? '' : ' If a domain defines it, pass --domain.');
    throw new ConfigError(`There is no ${role.label} named "${name}".${hint}`, { code });
  }

  private likelyName(role: Role<unknown>, name: string): string {
    if (++this.hintsGiven > MOST_HINTS) return '';
    const others = this.all.filter(({ spec }) => spec?.role === role).flatMap((other) => other.name ?? []);
    return didYouMean(name, others);
  }
}
