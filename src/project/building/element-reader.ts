import { ScriptError } from '../../dataweave/script-error.ts';
import type { Location, Site } from '../../engine/location.ts';
import { MuleError } from '../../engine/mule-error.ts';
import type { Step, Surrounding } from '../../engine/processor.ts';
import type { ElementReader, RawText, TextContext } from '../../engine/spec/context.ts';
import {
  type Accepted,
  ConfigError,
  defineElement,
  type ElementSpec,
  type Role,
} from '../../engine/spec/element.ts';
import { PROPERTY_SOURCE } from '../../engine/spec/property-source.ts';
import { PROCESSOR } from '../../engine/spec/roles.ts';
import { DataError } from '../../values/data-error.ts';
import { didYouMean } from '../../values/did-you-mean.ts';
import { AlreadyReported } from '../diagnostics.ts';
import type { XmlNode, XmlText } from '../files/xml-tree.ts';
import { type Binder, type FilledText, quietly, siteOf } from './binder.ts';

/** What Studio and schema validators write. */
const ANNOTATION_ATTRIBUTE = /^(doc|metadata|xsi):/;

/** The faults that a deployment can mend without changing the app. */
const DEPLOYMENT_CODES = ['missing-domain', 'missing-local-file'];

const USERS_ERRORS = [ConfigError, DataError, ScriptError, MuleError];

/** Reads one element by its spec, and reports whatever the spec has no use for. */
export class NodeReader<T> implements ElementReader {
  readonly context: TextContext;
  private readonly binder: Binder;
  private readonly node: XmlNode;
  private readonly spec: ElementSpec<T>;
  private readonly site: Site;
  private readonly askedAttributes = new Set<string>();
  private readonly askedChildren: string[] = [];
  private readonly takenChildren = new Set<XmlNode>();
  private readonly blankTexts: FilledText[] = [];
  private textWasTaken = false;

  constructor(binder: Binder, node: XmlNode, spec: ElementSpec<T>, site: Site) {
    this.binder = binder;
    this.node = node;
    this.spec = spec;
    this.site = site;
    const { runtime, project, expressions, diagnostics } = binder.parts;
    this.context = {
      runtime,
      project,
      site,
      global: (role, name) => binder.globals.get(role, name),
      lateGlobal: (role, name) => binder.globals.late(role, name),
      globals: (role) => binder.globals.ofRole(role),
      warn: (code, message) => diagnostics.warn(code, node.location, message),
      template: (text, show) => expressions.template(text, show),
      script: (text, resource) => expressions.script(text, resource),
    };
  }

  build(): T {
    const unresolvedBefore = this.binder.unresolvedCount;
    const settings: Record<string, unknown> = {};
    let sound = true;
    for (const key in this.spec.fields) {
      try {
        settings[key] = this.spec.fields[key]!.read(this, key);
      } catch (error) {
        if (!(error instanceof AlreadyReported)) this.reportOrThrow(error);
        sound = false;
      }
    }
    if (!this.checkLeftovers() || !sound) throw new AlreadyReported();

    const unresolved = this.binder.unresolvedCount > unresolvedBefore;
    return this.reporting(() => this.spec.create(settings, this.context), undefined, unresolved);
  }

  attribute(name: string): RawText | undefined {
    return this.fill(this.takeAttribute(name));
  }

  unfilledAttribute(name: string): string | undefined {
    return this.takeAttribute(name)?.text;
  }

  ownText(): RawText | undefined {
    this.textWasTaken = true;
    return this.fill(this.node.text);
  }

  childText(element: string): RawText | undefined {
    this.askedChildren.push(element);
    const child = this.untakenChildren().find(({ name }) => name === element);
    if (!child) return undefined;
    this.takenChildren.add(child);
    return this.binder.build(child, textHolder(element), siteOf(child, this.site));
  }

  children<Child>(accepts: Accepted<Child>, most: number = Number.POSITIVE_INFINITY): Child[] {
    return this.buildChildren(accepts, most).map(([value]) => value);
  }

  steps(): Step[] {
    const { interceptors } = this.binder.parts;
    return this.buildChildren(PROCESSOR, Number.POSITIVE_INFINITY).map(([built, site]) => ({
      site,
      processor: interceptors.reduce((processor, intercept) => intercept(processor, site), built),
      around: (built as Partial<Surrounding>).around,
    }));
  }

  parse<Result>(raw: RawText, parse: (text: string, context: TextContext) => Result): Result {
    return this.reporting(() => parse(raw.text, this.context), raw, raw.unresolved);
  }

  private takeAttribute(name: string): XmlText | undefined {
    this.askedAttributes.add(name);
    const { node, site } = this;
    return node.attributes.get(name) ?? this.binder.parts.overrides.supply(site.owner, node, name);
  }

  private buildChildren<Child>(accepts: Accepted<Child>, most: number): [Child, Site][] {
    const built: [Child, Site][] = [];
    let count = 0;
    let sound = true;
    for (const child of this.untakenChildren()) {
      const spec = count < most ? this.binder.parts.specs.find(child.name, accepts) : undefined;
      const unknownRole = !spec && count < most ? this.roleIfUnknown(child) : undefined;
      if (!spec && unknownRole !== accepts) continue;
      this.takenChildren.add(child);
      count++;
      const site = siteOf(child, this.site);
      const build = (): Child =>
        spec
          ? this.binder.build(child, spec, site)
          : this.binder.buildUnknown(child, accepts as Role<Child>, site);
      if (!quietly(() => built.push([build(), site]))) sound = false;
    }
    if (!sound) throw new AlreadyReported();
    return built;
  }

  /** What a stand-in would be for, if there are stand-ins and no field knows the child. */
  private roleIfUnknown(child: XmlNode): Role<unknown> | undefined {
    const { standIns, specs } = this.binder.parts;
    if (!standIns || specs.named(child.name).some(({ refused }) => !refused)) return undefined;
    const isExpected = Object.values(this.spec.fields).some(({ description }) => {
      if (description.kind === 'children') return specs.find(child.name, description.accepts);
      return description.kind === 'value' && description.place === child.name;
    });
    return isExpected ? undefined : standIns.likelyRole(child, this.node);
  }

  private untakenChildren(): XmlNode[] {
    return this.node.children.filter((child) => !this.takenChildren.has(child));
  }

  private fill(written: XmlText | undefined): RawText | undefined {
    const filled = written && this.reporting(() => this.binder.fill(written), written);
    if (filled?.unresolved && this.spec.role !== PROPERTY_SOURCE) {
      this.binder.parts.standIns?.refuseUnfilled(filled);
    }
    if (filled?.blank.length) this.blankTexts.push(filled);
    return filled;
  }

  private checkLeftovers(): boolean {
    const { node, site } = this;
    const { diagnostics } = this.binder.parts;
    const unknown = [...node.attributes].filter(
      ([name]) =>
        !this.askedAttributes.has(name) &&
        !ANNOTATION_ATTRIBUTE.test(name) &&
        (name !== 'name' || site.parent),
    );
    for (const [name, { location }] of unknown) {
      const message = `<${node.name}> has no attribute "${name}".${didYouMean(name, [...this.askedAttributes])}`;
      diagnostics.error('unknown-attribute', location, message);
    }
    // Mule passes over a stray character between elements, which is a common slip.
    const strayText = this.textWasTaken ? undefined : node.text;
    if (strayText) {
      diagnostics.warn('stray-text', node.location, `The text inside <${node.name}> has no effect`);
    }

    const admitted = this.untakenChildren().map((child) =>
      this.binder.admitStray(child, site, () => this.expectedChildren()),
    );
    return unknown.length === 0 && admitted.every(Boolean);
  }

  private expectedChildren(): string[] {
    const accepted = Object.values(this.spec.fields).flatMap(({ description }) =>
      description.kind === 'children' ? this.binder.parts.specs.namesFor(description.accepts) : [],
    );
    return [...this.askedChildren, ...accepted];
  }

  /** Records what `work` throws. If a property had no value, that has been reported and is the cause. */
  private reporting<Result>(work: () => Result, text?: XmlText, unresolved = false): Result {
    try {
      return work();
    } catch (error) {
      this.reportOrThrow(error, text, unresolved);
      throw new AlreadyReported();
    }
  }

  private reportOrThrow(error: unknown, text?: XmlText, unresolved = false): void {
    if (!USERS_ERRORS.some((kind) => error instanceof kind)) throw error;
    if (!unresolved || isUnsupported(error)) this.report(error as Error, text);
  }

  private report(error: Error, text: XmlText | undefined): void {
    const { diagnostics, runtime } = this.binder.parts;
    const blank = this.blankTexts.find((filled) => filled === text || text === undefined);
    if (blank && !isUnsupported(error)) {
      const problem = `is empty (${runtime.secrets.mask(error.message.split('\n')[0]!)})`;
      this.binder.reportMissing(blank.blank[0]!, blank.location, problem);
      return;
    }
    const field =
      error instanceof ConfigError && error.field ? this.node.attributes.get(error.field) : undefined;
    const location = (field ?? text ?? this.node).location;
    const exact = error instanceof ScriptError ? this.placeInScript(error, text) : undefined;
    const message = exact && error instanceof ScriptError ? error.reason : error.message;
    const code = error instanceof ConfigError || error instanceof ScriptError ? error.code : 'invalid-value';
    if (DEPLOYMENT_CODES.includes(code)) this.binder.reportUndeployed(code, location, message);
    else diagnostics.error(code, exact ?? location, runtime.secrets.mask(message));
  }

  private placeInScript({ position }: ScriptError, text: XmlText | undefined): Location | undefined {
    if (!position) return undefined;
    const { line, column, module } = position;
    if (module) return { file: this.binder.parts.classPath.find(module)?.file ?? module, line, column };
    if (!text) return undefined;

    const start = text.location;
    if (line === 1) return { ...start, column: start.column + column - 1 };
    // An attribute's line breaks are written as `&#10;`, so its lines are not the file's.
    const isAttribute = [...this.node.attributes.values()].some(({ location }) => location === start);
    return isAttribute ? undefined : { file: start.file, line: start.line + line - 1, column };
  }
}

function isUnsupported(error: unknown): boolean {
  return error instanceof ConfigError && error.code === 'unsupported';
}

/** A child such as `db:sql`, which holds text and nothing else. */
function textHolder(name: string): ElementSpec<RawText | undefined> {
  const description = { kind: 'value', type: 'text', required: false } as const;
  return defineElement({
    name,
    summary: 'Holds text.',
    fields: { text: { description, read: (reader) => reader.ownText() } },
    create: ({ text }) => text,
  });
}
