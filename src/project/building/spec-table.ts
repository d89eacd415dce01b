import { CATALOGUE, type ComponentModule } from '../../components/catalogue.ts';
import type { Source } from '../../engine/source.ts';
import type { Accepted, ElementSpec } from '../../engine/spec/element.ts';
import { withRedeliveryPolicy } from '../../engine/spec/redelivery.ts';
import { SOURCE } from '../../engine/spec/roles.ts';
import { prefixOf } from '../files/namespaces.ts';
import { descendantsOf, type XmlNode } from '../files/xml-tree.ts';

type Spec = ElementSpec<unknown>;

/** The specs of the components that an app uses, by element name. */
export class SpecTable {
  private readonly muleVersion: 3 | 4;
  private readonly byName = new Map<string, Spec[]>();
  private readonly prefixes = new Set<string>();
  private readonly loaded = new Set<ComponentModule>();

  /** `extra` comes first, so that a plug-in can stand in for a built-in element. */
  constructor(muleVersion: 3 | 4, extra: readonly Spec[]) {
    this.muleVersion = muleVersion;
    for (const spec of extra) this.add(spec);
  }

  /** Imports the components that these elements need. */
  async loadFor(elements: readonly XmlNode[]): Promise<void> {
    const names = new Set(elements.flatMap((element) => descendantsOf(element).map(({ name }) => name)));
    const prefixes = new Set(['core', ...[...names].map(prefixOf)]);
    const needed = CATALOGUE[this.muleVersion].filter(
      (entry) =>
        entry.prefixes.some((prefix) => prefixes.has(prefix)) &&
        (entry.only?.some((name) => names.has(name)) ?? true),
    );
    for (const module of await Promise.all(needed.map((entry) => entry.load()))) {
      if (this.loaded.has(module)) continue;
      this.loaded.add(module);
      await module.prepare?.();
      for (const spec of module.elements) this.add(spec);
    }
  }

  named(name: string): readonly Spec[] {
    return this.byName.get(name) ?? [];
  }

  find<T>(name: string, accepts: Accepted<T>): ElementSpec<T> | undefined {
    if ('label' in accepts) return this.named(name).find(({ role }) => role === accepts) as ElementSpec<T>;
    return [accepts].flat().find((spec) => spec.name === name);
  }

  namesFor(accepts: Accepted<unknown>): string[] {
    if (!('label' in accepts)) return [accepts].flat().map(({ name }) => name);
    return this.all().flatMap(({ name, role }) => (role === accepts ? [name] : []));
  }

  all(): Spec[] {
    return [...this.byName.values()].flat();
  }

  hasNamespace(prefix: string): boolean {
    return (
      this.prefixes.has(prefix) ||
      CATALOGUE[this.muleVersion].some(({ prefixes }) => prefixes.includes(prefix))
    );
  }

  private add(spec: Spec): void {
    const isMule4Source = this.muleVersion === 4 && spec.role === SOURCE;
    const whole = isMule4Source ? withRedeliveryPolicy(spec as ElementSpec<Source>) : spec;
    this.byName.set(spec.name, [...this.named(spec.name), whole]);
    this.prefixes.add(prefixOf(spec.name));
  }
}
