// What every Mule 3 Salesforce operation has, and the way that Mule 3 writes lists and maps.
import type { MuleEvent } from '../../../engine/event.ts';
import type { Processor } from '../../../engine/processor.ts';
import type { BuildContext } from '../../../engine/spec/context.ts';
import {
  ConfigError,
  defineElement,
  type ElementSpec,
  type Field,
  type Fields,
  type Settings,
} from '../../../engine/spec/element.ts';
import { child, children, optional, refused, required, withDefault } from '../../../engine/spec/fields.ts';
import { RECONNECT_STRATEGIES, reconnecting } from '../../../engine/spec/reconnection.ts';
import { PROCESSOR } from '../../../engine/spec/roles.ts';
import { expression, ref, text } from '../../../engine/spec/types.ts';
import { readData } from '../../../formats/index.ts';
import { ObjectBuilder } from '../../../values/object.ts';
import type { Value } from '../../../values/value.ts';
import { merged, optionsOfHeaders } from '../api/call-options.ts';
import { mapIn } from '../api/records.ts';
import { ALL_SALESFORCE_ERRORS } from '../errors.ts';
import type { Invocation } from '../writing.ts';
import { SALESFORCE, type SalesforceConfig } from './connection.ts';
import { OTHER_LOGIN_ADVICE } from './logins.ts';

export type Argument = (event: MuleEvent) => Promise<Value>;

const fromPayload: Argument = async (event) => readData(event.payload);

/** One value: `ref`, or the element's text. */
export function item(name: string): ElementSpec<Argument> {
  return defineElement({
    name,
    summary: 'One value.',
    fields: {
      ref: optional(expression),
      'value-ref': optional(expression),
      value: withDefault(expression, '', { in: '#text' }),
    },
    create: (settings) => async (event) =>
      (settings.ref ?? settings['value-ref'] ?? settings.value).evaluate(event),
  });
}

export function list(name: string, member: ElementSpec<Argument>): ElementSpec<Argument> {
  return defineElement({
    name,
    summary: 'A list: an expression in "ref", or its members one by one.',
    fields: { ref: optional(expression), members: children(member) },
    create:
      ({ ref, members }) =>
      async (event) => {
        if (ref) return ref.evaluate(event);
        if (members.length === 0) return fromPayload(event);
        const values: Value[] = [];
        for (const read of members) values.push(await read(event));
        return values;
      },
  });
}

function map(
  name: string,
  entryNames: readonly string[],
  whenEmpty: Argument = fromPayload,
): ElementSpec<Argument> {
  const entries = entryNames.map((entryName) => {
    const value = item(entryName);
    return defineElement<Fields, [string, Argument]>({
      name: entryName,
      summary: 'One entry of a map.',
      fields: { ...value.fields, key: required(text) },
      create: (settings, context) => [settings.key as string, value.create(settings, context)],
    });
  });
  return defineElement({
    name,
    summary: 'A map: an expression in "ref", or its entries one by one.',
    fields: { ref: optional(expression), entries: children(entries) },
    create:
      ({ ref, entries }) =>
      async (event) => {
        if (ref) return ref.evaluate(event);
        if (entries.length === 0) return whenEmpty(event);
        const built = new ObjectBuilder();
        for (const [key, read] of entries) built.add(key, await read(event));
        return built.build();
      },
  });
}

/** A child that stands for the payload when it is left out. */
export function argument(element: ElementSpec<Argument>): Field<Argument> {
  const field = child(element);
  return { description: field.description, read: (reader, key) => field.read(reader, key) ?? fromPayload };
}

export const OBJECT: ElementSpec<Argument> = map('sfdc:object', ['sfdc:inner-object', 'sfdc:object']);
export const OBJECTS: ElementSpec<Argument> = list('sfdc:objects', OBJECT);

const COMMON_FIELDS = {
  'config-ref': optional(ref(SALESFORCE)),
  accessTokenId: refused(OTHER_LOGIN_ADVICE),
  headers: child(map('sfdc:headers', ['sfdc:header'], async () => null)),
  reconnect: child(RECONNECT_STRATEGIES),
};

export function operation<F extends Fields>(
  name: string,
  summary: string,
  fields: F,
  perform: (settings: Settings<F>, invocation: Invocation) => Promise<Value>,
): ElementSpec<Processor> {
  return defineElement<Fields, Processor>({
    name: `sfdc:${name}`,
    summary,
    role: PROCESSOR,
    errors: ALL_SALESFORCE_ERRORS,
    fields: { ...COMMON_FIELDS, ...fields },
    create(settings, context) {
      const { headers, ...common } = settings as Settings<typeof COMMON_FIELDS>;
      const config = common['config-ref'] ?? onlyConfig(context);
      const strategy = common.reconnect ?? config.reconnect;
      async function run(event: MuleEvent): Promise<void> {
        const options = headers ? merged(...optionsOfHeaders(mapIn(await headers(event), 'headers'))) : {};
        event.payload = await perform(settings as Settings<F>, {
          event,
          org: await config.org(event),
          options,
        });
      }
      return strategy ? (event) => reconnecting(strategy, context.runtime, () => run(event)) : run;
    },
  });
}

function onlyConfig(context: BuildContext): SalesforceConfig {
  const configs = context.globals(SALESFORCE);
  if (configs.length === 1) return configs[0]!;
  throw new ConfigError(`<${context.site.element}> needs "config-ref"`, { code: 'missing-value' });
}
