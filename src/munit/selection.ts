// Which processors a mock, spy or verification is about.
import { splitTemplate } from '../dataweave/template.ts';
import type { MuleEvent } from '../engine/event.ts';
import type { Dynamic, Expression } from '../engine/expression.ts';
import type { Site } from '../engine/location.ts';
import type { TextContext } from '../engine/spec/context.ts';
import type { ValueType } from '../engine/spec/types.ts';
import { toText } from '../formats/index.ts';
import { javaRegex } from '../values/patterns/java-regex.ts';
import type { Data } from '../values/value.ts';
import { asMatcher, Matcher, parsed } from './matcher.ts';

/** What suites pick by, although apps leave it out. */
const DEFAULTS = new Map([
  ['http:request method', 'GET'],
  ['logger level', 'INFO'],
]);

export interface AttributeCondition {
  readonly name: Dynamic<string>;
  readonly value: Expression;
}

/** A pattern for the names of elements, such as `http:request`, `flow-ref` or `.*:.*`. */
export class ProcessorPattern {
  readonly written: string;
  private readonly pattern: RegExp;
  private readonly context: TextContext;
  private readonly compiled = new Map<string, Expression>();

  constructor(written: string, context: TextContext) {
    this.written = written.trim();
    const [prefix, name] = this.written.includes(':') ? this.written.split(':') : ['mule', this.written];
    const source = [prefix, name].map((part) => `(?:${part === '*' ? '.*' : part})`).join(':');
    this.pattern = javaRegex(source).whole;
    this.context = context;
  }

  covers(site: Site): boolean {
    return this.namesOf(site).some((name) => this.pattern.test(name));
  }

  /** An attribute as it was written, with its properties filled in, and evaluated: suites name all three. */
  async *readings(site: Site, name: string, event: MuleEvent): AsyncGenerator<Data> {
    const written = site.attributes[name] ?? childText(site, name) ?? DEFAULTS.get(`${site.element} ${name}`);
    if (written === undefined) return;
    yield written;
    const { project } = this.context;
    const filled = written.replace(/\$\{([^${}]+)\}/g, (whole, key) => project.property(key) ?? whole);
    yield filled;
    try {
      if (splitTemplate(filled).every(({ kind }) => kind === 'text')) return;
      if (!this.compiled.has(filled)) this.compiled.set(filled, this.context.template(filled));
      yield await this.compiled.get(filled)!.run(event.fork());
    } catch {
      // An expression that fails has no value to match. If the processor runs, it reports that itself.
    }
  }

  /** Mule 3 puts the flow itself in the place of a reference to it. */
  private namesOf({ element, attributes }: Site): string[] {
    const own = element.includes(':') ? element : `mule:${element}`;
    const { project, runtime } = this.context;
    if (element !== 'flow-ref' || project.muleVersion === 4) return [own];
    const isSubFlow = runtime.flows.get(attributes.name ?? '')?.definition.isSubFlow;
    return [own, isSubFlow ? 'mule:sub-flow' : 'mule:flow'];
  }
}

export const processorPattern: ValueType<ProcessorPattern> = {
  label: 'name of a processor, or a regular expression',
  parse: (written, context) => new ProcessorPattern(written, context),
};

/** A parameter that is written as a child, as `sql` is in `db:sql`. */
function childText(site: Site, name: string): string | undefined {
  const hyphenated = name.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`);
  const child = site.written().find(({ element, text }) => text !== '' && element.endsWith(`:${hyphenated}`));
  return child?.text.trim();
}

export class Selection {
  readonly pattern: ProcessorPattern;
  readonly wanted: readonly (readonly [name: string, value: Data])[];

  constructor(pattern: ProcessorPattern, wanted: Selection['wanted']) {
    this.pattern = pattern;
    this.wanted = wanted;
  }

  static async of(
    pattern: ProcessorPattern,
    conditions: readonly AttributeCondition[] = [],
    event: MuleEvent,
  ): Promise<Selection> {
    const wanted = conditions.map(
      async ({ name, value }) => [await name(event), await value.run(event)] as const,
    );
    return new Selection(pattern, await Promise.all(wanted));
  }

  async includes(site: Site, event: MuleEvent): Promise<boolean> {
    if (!this.pattern.covers(site)) return false;
    for (const [name, value] of this.wanted) {
      if (!(await this.hasAttribute(site, name, value, event))) return false;
    }
    return true;
  }

  toString(): string {
    const attributes = this.wanted.map(([name, value]) => `${name} = ${asMatcher(value)}`);
    return this.pattern.written + (attributes.length > 0 ? ` with ${attributes.join(', ')}` : '');
  }

  private async hasAttribute(site: Site, name: string, value: Data, event: MuleEvent): Promise<boolean> {
    // XML has only text, so `#[30]` stands for "30" too.
    const spelling = value instanceof Matcher ? undefined : toText(parsed(value));
    let hasAny = false;
    for await (const reading of this.pattern.readings(site, name, event)) {
      if (reading === spelling || asMatcher(value).matches(reading)) return true;
      hasAny = true;
    }
    return !hasAny && asMatcher(value).matches(null);
  }
}
