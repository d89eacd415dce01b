import type { App } from '../app/app.ts';
import type { Site } from '../engine/location.ts';
import type { DiagramNode } from './views.ts';

const CALLERS = new Set(['flow-ref', 'batch:execute']);

export interface Part {
  readonly id: number;
  readonly site: Site;
  kind: DiagramNode['kind'];
  readonly children: Part[];
}

/** An app's flows as trees of sources, processors and the elements that hold them. */
export class Outline {
  /** By id. */
  readonly parts: Part[] = [];
  /** Flows, sub-flows, Mule 3 batch jobs and shared error handlers, by name. */
  readonly roots = new Map<string, Part>();
  private readonly bySite = new Map<Site, Part>();

  constructor({ project, runtime }: App) {
    const flows = [...runtime.flows.values()];
    const inOwners = project.sites.filter(({ parent }) => parent);
    for (const { definition } of flows) this.partFor(definition.site);
    for (const site of inOwners) this.partFor(site).kind = 'processor';
    for (const { children } of this.parts) children.sort(inWrittenOrder);
    for (const { name, definition } of flows) {
      const first = definition.source && this.within(name).find(({ kind }) => kind === 'processor');
      if (first) first.kind = 'source';
    }
  }

  /** All the parts of a flow, as they are written. */
  within(flow: string): Part[] {
    const descend = (part: Part): Part[] => [part, ...part.children.flatMap(descend)];
    return this.roots.get(flow)?.children.flatMap(descend) ?? [];
  }

  /** The same, and then the parts of every flow that it calls by name. */
  reachedFrom(flow: string): Part[] {
    const flows = new Set([flow]);
    const parts: Part[] = [];
    for (const name of flows) {
      for (const part of this.within(name)) {
        parts.push(part);
        const callee = this.calleeOf(part);
        if (callee !== undefined) flows.add(callee);
      }
    }
    return parts;
  }

  calleeOf({ site: { element, attributes } }: Part): string | undefined {
    return CALLERS.has(element) && this.roots.has(attributes.name ?? '') ? attributes.name : undefined;
  }

  private partFor(site: Site): Part {
    const known = this.bySite.get(site);
    if (known) return known;
    const part: Part = { id: this.parts.length, site, kind: 'lane', children: [] };
    this.parts.push(part);
    this.bySite.set(site, part);
    if (site.parent) this.partFor(site.parent).children.push(part);
    else this.roots.set(site.owner ?? site.element, part);
    return part;
  }
}

function inWrittenOrder({ site: first }: Part, { site: second }: Part): number {
  return first.location.line - second.location.line || first.location.column - second.location.column;
}
