import { notingWorkAhead } from '../../../engine/last-work.ts';
import type { Processor } from '../../../engine/processor.ts';
import type { Source } from '../../../engine/source.ts';
import type { ElementReader, TextContext } from '../../../engine/spec/context.ts';
import {
  ConfigError,
  defineElement,
  type ElementSpec,
  type Field,
  type Role,
} from '../../../engine/spec/element.ts';
import { GLOBAL_ENDPOINT, type GlobalEndpoint } from '../../../engine/spec/endpoint.ts';
import { optional, refused, required } from '../../../engine/spec/fields.ts';
import { PROCESSOR, SOURCE } from '../../../engine/spec/roles.ts';
import { ref, text, type ValueType } from '../../../engine/spec/types.ts';
import { calledFlow } from '../flow.ts';

function findGlobal<T>(role: Role<T>, name: string, context: TextContext): (() => T) | undefined {
  try {
    return context.lateGlobal(role, name);
  } catch (error) {
    if (error instanceof ConfigError) return undefined;
    throw error;
  }
}

/** A flow, a sub-flow, or a named chain, transformer or filter. */
const flowOrProcessor: ValueType<Processor> = {
  label: 'name of a flow or a global processor, or an expression',
  parse(name, context) {
    const processor = findGlobal(PROCESSOR, name, context);
    if (!processor) return calledFlow.parse(name, context);
    return notingWorkAhead((event) => processor()(event), context.site);
  },
};

/** An endpoint is read from its global element alone. */
function withNothingOfItsOwn(reader: ElementReader): ElementReader {
  return {
    context: reader.context,
    parse: (raw, parse) => reader.parse(raw, parse),
    attribute: () => undefined,
    unfilledAttribute: () => undefined,
    ownText: () => undefined,
    childText: () => undefined,
    children: () => [],
    steps: () => [],
  };
}

function buildEndpoint<T>(
  global: GlobalEndpoint,
  spec: ElementSpec<T> | undefined,
  reader: ElementReader,
): T {
  if (!spec) throw new ConfigError(`A <${global.prefix}:endpoint> cannot be used in this direction`);
  const merged = global.template.beneath(reader);
  const settings = Object.entries(spec.fields).map(([key, field]) => [key, field.read(merged, key)]);
  return spec.create(Object.fromEntries(settings), reader.context);
}

/** An attribute that names where a message goes: a flow, a global processor or a global endpoint. */
export const destination: Field<Processor | undefined> = {
  description: optional(flowOrProcessor).description,
  read(reader, key) {
    const raw = reader.attribute(key);
    return (
      raw &&
      reader.parse(raw, (name, context) => {
        if (!findGlobal(GLOBAL_ENDPOINT, name, context)) return flowOrProcessor.parse(name, context);
        const global = context.global(GLOBAL_ENDPOINT, name);
        return buildEndpoint(global, global.outbound, withNothingOfItsOwn(reader));
      })
    );
  },
};

function genericEndpoint<T>(direction: 'inbound' | 'outbound', role: Role<T>): ElementSpec<T> {
  const reference = required(ref(GLOBAL_ENDPOINT));
  const endpoint: Field<T> = {
    description: reference.description,
    read(reader, key) {
      const global = reference.read(reader, key);
      return buildEndpoint(global, global[direction] as ElementSpec<T> | undefined, reader);
    },
  };
  return defineElement({
    name: `${direction}-endpoint`,
    summary: `Uses a global endpoint of any transport as an ${direction} endpoint.`,
    role,
    fields: {
      address: refused(`Write it as the transport's own element, such as <vm:${direction}-endpoint>.`),
      ref: endpoint,
    },
    create: (settings) => settings.ref,
  });
}

export const referenceElements: readonly ElementSpec<unknown>[] = [
  defineElement({
    name: 'flow-ref',
    summary: 'Runs another flow or sub-flow on this event.',
    role: PROCESSOR,
    fields: { name: required(flowOrProcessor) },
    create: ({ name }) => name,
  }),
  defineElement({
    name: 'processor',
    summary: 'Runs a processor that is defined at the top level.',
    role: PROCESSOR,
    fields: { ref: required(flowOrProcessor) },
    create: (settings) => settings.ref,
  }),
  ...['transformer', 'filter'].map((name) =>
    defineElement({
      name,
      summary: `Uses a ${name} that is defined at the top level.`,
      role: PROCESSOR,
      fields: { name: optional(text), ref: required(ref(PROCESSOR)) },
      create: (settings) => settings.ref,
    }),
  ),
  genericEndpoint<Source>('inbound', SOURCE),
  genericEndpoint('outbound', PROCESSOR),
];
