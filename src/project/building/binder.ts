import type { Location, Site, WrittenElement } from '../../engine/location.ts';
import type { Interceptor } from '../../engine/processor.ts';
import type { Runtime } from '../../engine/runtime.ts';
import type { ProjectFiles, RawText } from '../../engine/spec/context.ts';
import type { ElementSpec, Role } from '../../engine/spec/element.ts';
import { PROCESSOR, SOURCE } from '../../engine/spec/roles.ts';
import { didYouMean } from '../../values/did-you-mean.ts';
import { AlreadyReported, type Diagnostics } from '../diagnostics.ts';
import type { ExpressionCompiler } from '../expressions/mule4-expressions.ts';
import type { ClassPath } from '../files/class-path.ts';
import { prefixOf } from '../files/namespaces.ts';
import { descendantsOf, type XmlNode, type XmlText } from '../files/xml-tree.ts';
import { adviceFor, missingConnectorAdvice } from './advice.ts';
import { NodeReader } from './element-reader.ts';
import { type Global, Globals } from './globals.ts';
import type { Overrides } from './overrides.ts';
import type { Properties } from './placeholders.ts';
import type { SpecTable } from './spec-table.ts';
import type { StandIns } from './stand-ins.ts';

export interface BinderParts {
  readonly runtime: Runtime;
  readonly project: ProjectFiles;
  readonly classPath: ClassPath;
  readonly specs: SpecTable;
  readonly properties: Properties;
  readonly overrides: Overrides;
  readonly expressions: ExpressionCompiler;
  readonly diagnostics: Diagnostics;
  readonly interceptors: readonly Interceptor[];
  /** Whether a property with no value is only a warning, as it is for `check`. */
  readonly toleratesMissingProperties: boolean;
  /** Present if what cannot be built is to fail only when it is reached. */
  readonly standIns: StandIns | undefined;
}

export interface FilledText extends RawText {
  readonly blank: readonly string[];
}

/** Builds elements from their specs. Building is validating: there is no second pass to fall out of step. */
export class Binder {
  readonly parts: BinderParts;
  readonly globals: Globals = new Globals(({ node, spec, name }) => this.buildGlobal(node, spec, name));
  /** Every processor and source, in the order that they were built. */
  readonly sites: Site[] = [];
  /** How many values so far have held a placeholder that could not be filled. */
  unresolvedCount = 0;
  /** Set when a file of properties could not be read: its properties are then not worth a message each. */
  hasUnreadProperties = false;
  private readonly missingProperties = new Set<string>();

  constructor(parts: BinderParts) {
    this.parts = parts;
  }

  declare(node: XmlNode): void {
    const spec = this.parts.specs.named(node.name).find(({ global }) => global);
    const written = node.attributes.get('name');
    const name = written && this.parts.properties.fill(written.text).text;
    if (name !== undefined) this.parts.overrides.applyTo(node, name);
    const earlier = this.globals.declare({ name, node, spec, status: 'waiting' });
    if (!earlier) return;
    const { file, line } = earlier.node.location;
    this.parts.diagnostics.error(
      'duplicate-name',
      node.location,
      `"${name}" is already defined at ${file}:${line}`,
    );
  }

  buildAll(): void {
    const { all } = this.globals;
    const early = all.filter(({ spec }) => spec?.early);
    for (const global of [...early, ...all]) quietly(() => this.globals.valueOf(global));
  }

  /** Throws `AlreadyReported` if the element, or anything inside it, has a problem. */
  build<T>(node: XmlNode, spec: ElementSpec<T>, site: Site): T {
    const { standIns } = this.parts;
    if (standIns) return standIns.orBuilt(spec.role, site, () => this.buildWhole(node, spec, site));
    return this.buildWhole(node, spec, site);
  }

  /** For an element of no known kind, where there are stand-ins. */
  buildUnknown<T>(node: XmlNode, role: Role<T> | undefined, site: Site): T {
    return this.parts.standIns!.orBuilt(role, site, () => {
      this.admitStray(node, site.parent, () => []);
      throw new AlreadyReported();
    });
  }

  private buildWhole<T>(node: XmlNode, spec: ElementSpec<T>, site: Site): T {
    if (spec.refused) this.refuse(node, spec.refused);
    if (spec.inert) return undefined as T;
    if (spec.role === PROCESSOR || spec.role === SOURCE) this.sites.push(site);
    return new NodeReader(this, node, spec, site).build();
  }

  fill({ text, location }: XmlText): FilledText {
    if (!text.includes('${')) return { text, location, unresolved: false, blank: [] };
    const filled = this.parts.properties.fill(text);
    for (const name of filled.missing) this.reportMissing(name, location, 'has no value');
    if (filled.missing.length > 0) this.unresolvedCount++;
    return { text: filled.text, location, unresolved: filled.missing.length > 0, blank: filled.blank };
  }

  /** For an element that no field has taken. Returns whether it may stay. */
  admitStray(node: XmlNode, parent: Site | undefined, expected: () => string[]): boolean {
    const specs = this.parts.specs.named(node.name);
    if (specs.some(({ inert }) => inert)) return true;
    const advice = specs.find(({ refused }) => refused)?.refused ?? this.namespaceAdvice(node);
    if (advice) {
      quietly(() => this.refuse(node, advice));
    } else {
      const place = parent ? `inside <${parent.element}>` : 'at the top level';
      const [code, message] =
        specs.length > 0
          ? ['misplaced-element', `<${node.name}> cannot stand ${place}, or not in this position.`]
          : ['unknown-element', `<${node.name}> is not known ${place}.${didYouMean(node.name, expected())}`];
      this.parts.diagnostics.error(code, node.location, message);
    }
    this.checkProcessorsIn(node, siteOf(node, parent));
    return false;
  }

  reportMissing(name: string, location: Location, problem: string): void {
    if (this.missingProperties.has(name) || this.hasUnreadProperties) return;
    this.missingProperties.add(name);
    const message = `The property "${name}" ${problem}. Give it with -D ${name}=VALUE, or in the environment.`;
    this.reportUndeployed('missing-property', location, message);
  }

  /** What only a deployment can supply is a warning for `check`, and an error for `run`. */
  reportUndeployed(code: string, location: Location, message: string): void {
    const { diagnostics, toleratesMissingProperties } = this.parts;
    if (toleratesMissingProperties) diagnostics.warn(code, location, message);
    else diagnostics.error(code, location, message);
  }

  private buildGlobal(node: XmlNode, spec: Global['spec'], name: string | undefined): unknown {
    if (spec) return this.build(node, spec, siteOf(node, undefined, name));
    if (this.parts.standIns && !this.parts.specs.named(node.name).some(({ inert }) => inert)) {
      return this.buildUnknown(node, undefined, siteOf(node, undefined, name));
    }
    const expected = (): string[] =>
      this.parts.specs.all().flatMap((other) => (other.global ? [other.name] : []));
    if (this.admitStray(node, undefined, expected)) return undefined;
    throw new AlreadyReported();
  }

  /** So that one unknown scope does not hide the problems inside it. */
  private checkProcessorsIn(node: XmlNode, site: Site): void {
    for (const child of node.children) {
      const spec = this.parts.specs.find(child.name, PROCESSOR);
      if (spec) quietly(() => this.build(child, spec, siteOf(child, site)));
      else this.checkProcessorsIn(child, site);
    }
  }

  private namespaceAdvice({ name }: XmlNode): string | undefined {
    const prefix = prefixOf(name);
    return (
      adviceFor(prefix) ??
      (this.parts.specs.hasNamespace(prefix) ? undefined : missingConnectorAdvice(prefix))
    );
  }

  private refuse(node: XmlNode, advice: string): never {
    this.parts.diagnostics.error('unsupported', node.location, `<${node.name}> is not supported. ${advice}`);
    throw new AlreadyReported();
  }
}

export function siteOf(node: XmlNode, parent: Site | undefined, owner = parent?.owner): Site {
  const written = (): WrittenElement[] => descendantsOf(node).map(asWritten);
  const { element, attributes } = asWritten(node);
  return { element, location: node.location, owner, attributes, parent, children: node.children, written };
}

function asWritten(node: XmlNode): WrittenElement {
  const attributes: Record<string, string> = {};
  for (const [name, { text }] of node.attributes) attributes[name] = text;
  return { element: node.name, attributes, text: node.text?.text ?? '' };
}

/** Runs work whose problems are recorded as it goes. Returns whether there were none. */
export function quietly(work: () => unknown): boolean {
  try {
    work();
    return true;
  } catch (error) {
    if (error instanceof AlreadyReported) return false;
    throw error;
  }
}
