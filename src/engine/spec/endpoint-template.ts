// A Mule 3 global endpoint is a template: an endpoint that refers to it is read as if both were written as one.
import type { Step } from '../processor.ts';
import type { ElementReader, RawText } from './context.ts';
import type { Accepted, Field, Fields } from './element.ts';
import { PROCESSOR } from './roles.ts';

export class EndpointTemplate {
  private readonly attributes = new Map<string, RawText | undefined>();
  private readonly childTexts = new Map<string, RawText | undefined>();
  private readonly children = new Map<Accepted<unknown>, unknown[]>();
  private readonly steps: Step[];

  /** Takes from the global endpoint whatever one of the fields could read. */
  constructor(reader: ElementReader, fields: readonly (readonly [key: string, field: Field<unknown>])[]) {
    for (const [key, { description }] of fields) {
      if (description.kind !== 'children') {
        this.attributes.set(key, reader.attribute(key));
        const place = description.kind === 'value' ? description.place : undefined;
        if (place && !this.childTexts.has(place)) this.childTexts.set(place, reader.childText(place));
      } else if (description.accepts !== PROCESSOR && !this.children.has(description.accepts)) {
        this.children.set(description.accepts, reader.children(description.accepts));
      }
    }
    this.steps = reader.steps();
  }

  /** A reader of the endpoint in the flow, which falls back on the template. */
  beneath(local: ElementReader): ElementReader {
    return {
      context: local.context,
      attribute: (name) => local.attribute(name) ?? this.attributes.get(name),
      unfilledAttribute: (name) => local.unfilledAttribute(name),
      ownText: () => local.ownText(),
      childText: (element) => local.childText(element) ?? this.childTexts.get(element),
      children: <T>(accepts: Accepted<T>, most?: number) => {
        const inherited = (this.children.get(accepts) ?? []) as T[];
        const own = local.children(accepts, most);
        return most === undefined ? [...inherited, ...own] : [...own, ...inherited].slice(0, most);
      },
      steps: () => [...this.steps, ...local.steps()],
      parse: (raw, parse) => local.parse(raw, parse),
    };
  }
}

/** The same fields, each read through `redirect`. */
export function readingThrough(fields: Fields, redirect: (reader: ElementReader) => ElementReader): Fields {
  const entries = Object.entries(fields).map(([key, field]): [string, Field<unknown>] => [
    key,
    { description: field.description, read: (reader) => field.read(redirect(reader), key) },
  ]);
  return Object.fromEntries(entries);
}
