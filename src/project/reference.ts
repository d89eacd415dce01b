import { CATALOGUE } from '../components/catalogue.ts';
import type { ElementSpec, FieldDescription } from '../engine/spec/element.ts';
import { ENDPOINT_FIELDS } from '../engine/spec/endpoint-behaviour.ts';
import { describeAccepted } from '../engine/spec/fields.ts';
import { OPERATION_FIELDS } from '../engine/spec/operation.ts';
import { prefixOf } from './files/namespaces.ts';

type Spec = ElementSpec<unknown>;

const SHARED_FIELDS: readonly unknown[] = [
  ...Object.values(OPERATION_FIELDS),
  ...Object.values(ENDPOINT_FIELDS),
];

const INTRODUCTION = `# Supported elements

<!-- Generated from the component specs by \`npm run reference\`. -->

Every element and attribute that Hinny loads. Anything else is refused by \`hinny check\`, with its place.
**Bold** attributes are required, and a default follows \`=\`. *Inert* ones are accepted and have no effect, for the reason
given. \`doc:\`, \`metadata:\` and \`xsi:\` attributes are always accepted. These are left out of the tables:

- A Mule 4 source takes a \`redelivery-policy\`.
- A Mule 4 operation takes \`target\`, \`targetValue\`, \`outputMimeType\`, \`outputEncoding\`, \`error-mapping\` and \`reconnect\`.
  \`flow-ref\`, \`parse-template\` and the parallel routers take the first two.
- A Mule 3 endpoint takes \`name\`, \`exchange-pattern\`, \`responseTimeout\`, \`encoding\`, \`mimeType\`, \`transformer-refs\`,
  \`responseTransformer-refs\` and \`property\`. Its \`disableTransportTransformer\` is inert: transports have no transformers of their own.

MUnit's elements are in [Testing](testing.md).`;

/** The reference page, in Markdown. */
export async function referencePage(): Promise<string> {
  return `${[INTRODUCTION, ...(await versionSections(4)), ...(await versionSections(3))].join('\n\n')}\n`;
}

async function versionSections(version: 3 | 4): Promise<string[]> {
  const modules = await Promise.all(CATALOGUE[version].map((entry) => entry.load()));
  const specs = withParts(modules.flatMap((module) => module.elements));
  const prefixes = [...new Set(specs.map(({ name }) => prefixOf(name)))].sort();
  return prefixes.flatMap((prefix) => {
    const own = specs.filter(({ name }) => prefixOf(name) === prefix);
    const errors = [...new Set(own.flatMap((spec) => spec.errors ?? []).map(String))].sort();
    const rows = [...new Set(own.map(rowOf))].sort();
    return [
      `## Mule ${version}: ${prefix}`,
      ['| Element | Does | Takes |', '| --- | --- | --- |', ...rows].join('\n'),
      ...(errors.length > 0 ? [`Errors: ${errors.join(', ')}.`] : []),
    ];
  });
}

/** The specs, and the children that only they name. */
function withParts(listed: readonly Spec[]): Spec[] {
  const found = new Set(listed);
  for (const spec of found) {
    for (const { description } of Object.values(spec.fields)) {
      if (description.kind !== 'children' || 'label' in description.accepts) continue;
      for (const part of [description.accepts].flat()) found.add(part);
    }
  }
  return [...found];
}

function rowOf(spec: Spec): string {
  const own = Object.entries(spec.fields).filter(([, field]) => !SHARED_FIELDS.includes(field));
  const fields = own.map(([key, { description }]) => fieldText(key, description));
  const cells = [
    `\`${spec.name}\``,
    statusOf(spec) + spec.summary,
    [...new Set(fields)].sort(byKind).join(', '),
  ];
  return `| ${cells.map((cell) => cell.replaceAll('|', '\\|').replace(/<(?!br>)([\w:-]+)>/g, '`<$1>`')).join(' | ')} |`;
}

function statusOf({ inert, refused }: Spec): string {
  if (inert) return '*Inert.* ';
  return refused ? '*Refused.* ' : '';
}

/** What takes effect comes before what does not. */
function byKind(a: string, b: string): number {
  return Number(a.startsWith('<br>')) - Number(b.startsWith('<br>'));
}

function placeText(key: string, place: string | undefined): string {
  if (place === undefined) return `\`${key}\``;
  return place === '#text' ? 'its text' : `<${place}>`;
}

function fieldText(key: string, description: FieldDescription): string {
  switch (description.kind) {
    case 'value': {
      const { place, required } = description;
      const name = placeText(key, place);
      const fallback = description.default ? ` = \`${description.default}\`` : '';
      return (required ? `**${name}**` : name) + fallback;
    }
    case 'children':
      return describeAccepted(description.accepts) + (description.count === '0..n' ? ' (any number)' : '');
    default:
      return `<br>\`${key}\` *${description.kind}:* ${description.reason.replace(/\.$/, '')}`;
  }
}
