import type { Processor } from '../processor.ts';
import type { Source } from '../source.ts';
import type { BuildContext, ElementReader } from './context.ts';
import {
  ConfigError,
  defineElement,
  defineRole,
  type ElementDefinition,
  type ElementSpec,
  type Field,
  type Fields,
  type Role,
  type Settings,
} from './element.ts';
import {
  type Dispatch,
  ENDPOINT_FIELDS,
  type EndpointSettings,
  inboundEndpoint,
  NESTED_FIELDS,
  outboundEndpoint,
} from './endpoint-behaviour.ts';
import { EndpointTemplate, readingThrough } from './endpoint-template.ts';
import { optional } from './fields.ts';
import { PROCESSOR, SOURCE } from './roles.ts';
import { ref } from './types.ts';

interface Side<F extends Fields, T> extends Pick<ElementDefinition<F, T>, 'summary' | 'fields' | 'errors'> {
  create(settings: Settings<F> & Omit<EndpointSettings, keyof F>, context: BuildContext): T;
}

interface TransportDefinition<In extends Fields, Out extends Fields> {
  /** As in `file` for `file:inbound-endpoint`. */
  readonly prefix: string;
  /** The source's events carry their inbound properties as the fields of `attributes`. */
  readonly inbound?: Side<In, Source>;
  readonly outbound?: Side<Out, Dispatch>;
}

export interface GlobalEndpoint {
  readonly prefix: string;
  readonly template: EndpointTemplate;
  /** As the transport reads them, for an endpoint that names no transport of its own. */
  readonly inbound: ElementSpec<Source> | undefined;
  readonly outbound: ElementSpec<Processor> | undefined;
}

export const GLOBAL_ENDPOINT: Role<GlobalEndpoint> = defineRole('global endpoint');

/**
 * A Mule 3 transport's `inbound-endpoint`, `outbound-endpoint` and global `endpoint`, with what all endpoints
 * have: `ref`, nested filters and transformers, the exchange pattern, and the passing of properties.
 */
export function defineTransport<In extends Fields, Out extends Fields>(
  definition: TransportDefinition<In, Out>,
): ElementSpec<unknown>[] {
  const { prefix } = definition;
  const inbound =
    definition.inbound &&
    endpointSpec(`${prefix}:inbound-endpoint`, SOURCE, definition.inbound, inboundEndpoint);
  const outbound =
    definition.outbound &&
    endpointSpec(`${prefix}:outbound-endpoint`, PROCESSOR, definition.outbound, outboundEndpoint);
  const sides = [inbound, outbound].filter((spec) => spec !== undefined) as ElementSpec<unknown>[];
  const fields = sides.flatMap((spec) => Object.entries(spec.fields));
  const template: Field<EndpointTemplate> = {
    description: NESTED_FIELDS.nestedSteps.description,
    read: (reader) => new EndpointTemplate(reader, fields),
  };
  const global = defineElement({
    name: `${prefix}:endpoint`,
    summary: 'Attributes and children for the endpoints that name it in `ref`.',
    role: GLOBAL_ENDPOINT,
    global: true,
    fields: { template },
    create: ({ template }) => ({ prefix, template, inbound, outbound }),
  });
  return [...sides.map((spec) => allowingRef(spec, prefix)), global];
}

function endpointSpec<F extends Fields, Own, T>(
  name: string,
  role: Role<T>,
  side: Side<F, Own>,
  complete: (own: Own, settings: EndpointSettings, context: BuildContext) => T,
): ElementSpec<T> {
  return defineElement<Fields, T>({
    ...side,
    name,
    role,
    fields: { ...ENDPOINT_FIELDS, ...side.fields, ...NESTED_FIELDS },
    create(settings, context) {
      const own = side.create(settings as Parameters<typeof side.create>[0], context);
      return complete(own, settings as EndpointSettings, context);
    },
  });
}

function allowingRef(spec: ElementSpec<unknown>, prefix: string): ElementSpec<unknown> {
  const merged = new WeakMap<ElementReader, ElementReader>();
  const reference = optional(ref(GLOBAL_ENDPOINT));
  const refField: Field<undefined> = {
    description: reference.description,
    read(reader, key) {
      const global = reference.read(reader, key);
      if (global && global.prefix !== prefix) {
        throw new ConfigError(`"ref" must name a <${prefix}:endpoint>`, { field: key });
      }
      if (global) merged.set(reader, global.template.beneath(reader));
      return undefined;
    },
  };
  const fields = readingThrough(spec.fields, (reader) => merged.get(reader) ?? reader);
  return { ...spec, fields: { ref: refField, ...fields } };
}
