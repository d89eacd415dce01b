import type { Monitor } from './monitor.ts';
import type { Part } from './outline.ts';
import { sourceViews } from './sources.ts';
import type { DiagramNode, FlowView, ProcessorView } from './views.ts';

/** The first of these that an element has is shown with it. None holds a secret or a payload. */
const TELLING_ATTRIBUTES = [
  'jobName',
  'name',
  'variableName',
  'propertyName',
  'expression',
  'when',
  'collection',
  'table',
  'path',
  'directory',
  'queueName',
  'destination',
  'queue',
  'objectType',
  'type',
  'config-ref',
];
const LONGEST_DETAIL = 120;

export function flowViews(monitor: Monitor): FlowView[] {
  const healths = new Map(sourceViews(monitor).map(({ flow, health }) => [flow, health]));
  return [...monitor.outline.roots].map(([name, root]) => ({
    name,
    location: root.site.location,
    health: healths.get(name),
    root: { ...nodeOf(root, monitor), measures: monitor.flows.get(name)?.measures },
  }));
}

export function processorView(part: Part, { meters, masking, outline }: Monitor): ProcessorView {
  const last = meters.of(part.site)?.lastError;
  return {
    excerpt: masking.excerpt(part.site.location),
    lastError: last && { text: masking.error(last.error), at: last.at },
    callee: outline.calleeOf(part),
  };
}

function nodeOf({ id, kind, site, children }: Part, monitor: Monitor): DiagramNode {
  const { element, attributes } = site;
  const shown = (text: string | undefined): string | undefined =>
    text && monitor.masking.text(text).slice(0, LONGEST_DETAIL);
  return {
    id,
    kind,
    element,
    label: shown(attributes['doc:name']),
    detail: shown(TELLING_ATTRIBUTES.map((name) => attributes[name]).find(Boolean)),
    measures: monitor.meters.of(site)?.measures,
    children: children.map((child) => nodeOf(child, monitor)),
  };
}
