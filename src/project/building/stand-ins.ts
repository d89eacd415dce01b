import { CoreErrors } from '../../engine/error-type.ts';
import { Flow } from '../../engine/flow.ts';
import type { Site } from '../../engine/location.ts';
import { MuleError } from '../../engine/mule-error.ts';
import type { Runtime } from '../../engine/runtime.ts';
import type { RawText } from '../../engine/spec/context.ts';
import type { Role } from '../../engine/spec/element.ts';
import { PROPERTY_SOURCE } from '../../engine/spec/property-source.ts';
import { ERROR_HANDLER, FLOW, PROCESSOR, SOURCE } from '../../engine/spec/roles.ts';
import { AlreadyReported, type Diagnostic, type Diagnostics } from '../diagnostics.ts';
import type { XmlNode } from '../files/xml-tree.ts';

/** How connectors name their sources. */
const SOURCE_NAME = /listener|subscribe|inbound-endpoint|trigger|source$|:(on|new|modified|deleted|replay)-/;
const HANDLER_NAME = /exception-strategy$/;
/** Warnings for `check`, which still keep an element from being built. */
const UNDEPLOYED = /^missing-/;

/** Takes the place of each part of an app that cannot be built, so that tests can run the rest, or mock it. */
export class StandIns {
  private readonly runtime: Runtime;
  private readonly diagnostics: Diagnostics;
  private readonly onReached: (error: MuleError) => void;
  /** Those that a stand-in already accounts for, and so are no fault of the scope around it. */
  private readonly accounted = new Set<Diagnostic>();
  private readonly faultsOfGlobals = new Map<string, () => Diagnostic | undefined>();
  private propertiesFault: Diagnostic | undefined = undefined;

  constructor(runtime: Runtime, diagnostics: Diagnostics, onReached: (error: MuleError) => void) {
    this.runtime = runtime;
    this.diagnostics = diagnostics;
    this.onReached = onReached;
  }

  orBuilt<T>(role: Role<T> | undefined, site: Site, build: () => T): T {
    const start = this.diagnostics.trail.length;
    try {
      return build();
    } catch (error) {
      if (!(error instanceof AlreadyReported)) throw error;
      const reported = this.diagnostics.trail.slice(start);
      const faults = reported.filter((found) => isFault(found) && !this.accounted.has(found));
      const own = faults.find(({ severity }) => severity === 'error') ?? faults[0];
      const fault = (): Diagnostic | undefined => own ?? this.faultOfReferences(site);
      if (role === PROPERTY_SOURCE) this.propertiesFault ??= own;
      if (!site.parent && site.owner) this.faultsOfGlobals.set(site.owner, once(fault));

      const standIn = this.standInFor(role, site, () => this.fail(site, fault()));
      if (!standIn) throw error;
      for (const diagnostic of reported) this.accounted.add(diagnostic);
      return standIn as T;
    }
  }

  likelyRole(node: XmlNode, parent: XmlNode): Role<unknown> {
    if (HANDLER_NAME.test(node.name)) return ERROR_HANDLER;
    const isFirstInFlow = parent.name === 'flow' && parent.children[0] === node;
    return isFirstInFlow && SOURCE_NAME.test(node.name) ? SOURCE : PROCESSOR;
  }

  /** A value with a placeholder left in must never be used. */
  refuseUnfilled({ text, location }: RawText): never {
    const name = /\$\{([^${}]*)\}/.exec(text)?.[1] ?? '';
    const remedy = this.propertiesFault
      ? `A file of properties was not read: ${this.propertiesFault.message}`
      : `Give it with -D ${name}=VALUE, or in the environment.`;
    const code = this.propertiesFault ? 'unread-property' : 'missing-property';
    this.diagnostics.error(code, location, `The property "${name}" has no value. ${remedy}`);
    throw new AlreadyReported();
  }

  private standInFor(role: Role<unknown> | undefined, site: Site, fail: () => never): unknown {
    if (role === PROCESSOR || role === ERROR_HANDLER) return fail;
    if (role === SOURCE) return { start: fail, stop() {} };
    if (role !== FLOW || site.owner === undefined) return undefined;
    const isSubFlow = site.element === 'sub-flow';
    const flow = new Flow({ name: site.owner, site, body: fail, isSubFlow }, this.runtime);
    this.runtime.flows.set(flow.name, flow);
    return flow;
  }

  /** A configuration's problem is reported once, perhaps long before or after the elements that use it. */
  private faultOfReferences(site: Site): Diagnostic | undefined {
    const names = site.written().flatMap(({ attributes }) => Object.values(attributes));
    return names
      .filter((name) => name !== site.owner)
      .map((name) => this.faultsOfGlobals.get(name)?.())
      .find(Boolean);
  }

  private fail(site: Site, fault = this.propertiesFault ?? this.diagnostics.trail.find(isFault)): never {
    const cause = fault ? ` ${fault.file}:${fault.line}: ${fault.message}` : '';
    const error = new MuleError(CoreErrors.CRITICAL, `<${site.element}> could not be loaded.${cause}`);
    error.site = site;
    this.onReached(error);
    throw error;
  }
}

function isFault({ severity, code }: Diagnostic): boolean {
  return severity === 'error' || UNDEPLOYED.test(code);
}

/** Configurations may name each other, so a search must not come round again. */
function once(find: () => Diagnostic | undefined): () => Diagnostic | undefined {
  let found: Diagnostic | undefined;
  let searched = false;
  return () => {
    if (!searched) {
      searched = true;
      found = find();
    }
    return found;
  };
}
