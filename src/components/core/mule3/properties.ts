import type { MuleEvent } from '../../../engine/event.ts';
import type { Dynamic } from '../../../engine/expression.ts';
import { getProperty, type Scope, scopeOf, setProperty } from '../../../engine/message-properties.ts';
import type { Processor } from '../../../engine/processor.ts';
import { defineElement, type ElementSpec } from '../../../engine/spec/element.ts';
import { children, optional, required, withDefault } from '../../../engine/spec/fields.ts';
import { relabel } from '../../../engine/spec/output-type.ts';
import { PROCESSOR } from '../../../engine/spec/roles.ts';
import { dynamic, expression, flag, mediaType, oneOf, text } from '../../../engine/spec/types.ts';
import { toBinary } from '../../../formats/index.ts';
import { wildcardMatches } from '../../../mel/library/wildcard.ts';
import { all, andThen, type MaybePromise } from '../../../values/maybe-promise.ts';
import { javaRegex } from '../../../values/patterns/java-regex.ts';
import type { Data } from '../../../values/value.ts';
import { labelledValue, settingPayload, VALUE_FIELDS } from '../setters.ts';
import { defineTransformer } from './transformer.ts';

const globalName = { name: optional(text) };

/** Null removes the name, as it does in Mule 3. */
function setting(
  scope: Scope,
  name: Dynamic<string>,
  compute: (event: MuleEvent) => MaybePromise<Data>,
): Processor {
  const fixed = name.constant;
  if (fixed !== undefined) {
    return (event) => andThen(compute(event), (data) => setProperty(event, scope, fixed, data ?? undefined));
  }
  return (event) =>
    andThen(all([name(event), compute(event)]), ([found, data]) =>
      setProperty(event, scope, found, data ?? undefined),
    );
}

function namesMatching(event: MuleEvent, scope: Scope, pattern: string): string[] {
  return scopeOf(event, scope).names.filter((name) => wildcardMatches(pattern, name, false));
}

function setter(name: string, what: string, key: string, scope: Scope): ElementSpec<Processor> {
  return defineElement({
    name,
    summary: `Sets ${what}.`,
    role: PROCESSOR,
    global: true,
    fields: { ...globalName, [key]: required(dynamic(text)), ...VALUE_FIELDS },
    create: (settings) => setting(scope, nameIn(settings, key), labelledValue(settings)),
  });
}

function eachMatching(
  name: string,
  summary: string,
  key: string,
  scope: Scope,
  act: (event: MuleEvent, name: string) => void,
): ElementSpec<Processor> {
  return defineElement({
    name,
    summary,
    role: PROCESSOR,
    global: true,
    fields: { ...globalName, [key]: required(dynamic(text)) },
    create:
      (settings): Processor =>
      (event) =>
        andThen(nameIn(settings, key)(event), (pattern) => {
          for (const found of namesMatching(event, scope, pattern)) act(event, found);
        }),
  });
}

function nameIn(settings: Record<string, unknown>, key: string): Dynamic<string> {
  return settings[key] as Dynamic<string>;
}

function remover(name: string, what: string, key: string, scope: Scope): ElementSpec<Processor> {
  return eachMatching(name, `Removes the ${what} that match a name.`, key, scope, (event, found) =>
    setProperty(event, scope, found, undefined),
  );
}

function copier(what: string, key: string, from: Scope, to: Scope): ElementSpec<Processor> {
  const summary = `Copies the inbound ${what} that match a name to the outbound ones.`;
  return eachMatching(`copy-${what}`, summary, key, from, (event, found) =>
    setProperty(event, to, found, getProperty(event, from, found)),
  );
}

type Edit = (event: MuleEvent, scope: Scope, overwrite: boolean) => MaybePromise<void>;

const deleteProperty = defineElement({
  name: 'delete-message-property',
  summary: 'Removes the properties that match a name, a wildcard or a regular expression.',
  fields: { key: required(text) },
  create({ key }): Edit {
    const regex = /\.[*+]/.test(key) ? javaRegex(key).whole : undefined;
    return (event, scope) => {
      const names = regex
        ? scopeOf(event, scope).names.filter((name) => regex.test(name))
        : namesMatching(event, scope, key);
      for (const name of names) setProperty(event, scope, name, undefined);
    };
  },
});

const addProperty = defineElement({
  name: 'add-message-property',
  summary: 'Sets a property.',
  fields: { key: required(text), ...VALUE_FIELDS },
  create(settings): Edit {
    const compute = labelledValue(settings);
    return (event, scope, overwrite) =>
      andThen(compute(event), (data) => {
        const isFree = overwrite || getProperty(event, scope, settings.key) === undefined;
        if (data !== null && isFree) setProperty(event, scope, settings.key, data);
      });
  },
});

const renameProperty = defineElement({
  name: 'rename-message-property',
  summary: 'Gives a property another name.',
  fields: { key: required(text), value: required(dynamic(text)) },
  create:
    ({ key, value }): Edit =>
    (event, scope) =>
      andThen(value(event), (name) => {
        const data = getProperty(event, scope, key);
        if (data === undefined) return;
        setProperty(event, scope, key, undefined);
        setProperty(event, scope, name, data);
      }),
});

const messageProperties = defineTransformer({
  name: 'message-properties-transformer',
  summary: 'Removes, then adds, then renames properties of one scope.',
  fields: {
    scope: withDefault(oneOf(['outbound', 'invocation', 'session']), 'outbound'),
    overwrite: withDefault(flag, 'true'),
    deletions: children(deleteProperty),
    additions: children(addProperty),
    renamings: children(renameProperty),
  },
  create({ scope, overwrite, deletions, additions, renamings }) {
    const edits = [...deletions, ...additions, ...renamings];
    return (event) => {
      const done = edits.reduce<MaybePromise<void>>(
        (before, edit) => andThen(before, () => edit(event, scope, overwrite)),
        undefined,
      );
      return andThen(done, () => event.payload);
    };
  },
});

export const propertyElements: readonly ElementSpec<unknown>[] = [
  defineElement({
    name: 'set-payload',
    summary: 'Replaces the payload.',
    role: PROCESSOR,
    global: true,
    fields: { ...globalName, ...VALUE_FIELDS },
    create: (settings) => settingPayload(labelledValue(settings)),
  }),
  setter('set-variable', 'a flow variable', 'variableName', 'invocation'),
  setter('set-session-variable', 'a session variable', 'variableName', 'session'),
  setter('set-property', 'an outbound property', 'propertyName', 'outbound'),
  defineElement({
    name: 'set-attachment',
    summary: 'Sets an outbound attachment.',
    role: PROCESSOR,
    global: true,
    fields: {
      ...globalName,
      attachmentName: required(dynamic(text)),
      value: required(expression),
      contentType: required(dynamic(mediaType)),
    },
    create: ({ attachmentName, value, contentType }) =>
      setting('outboundAttachments', attachmentName, (event) =>
        andThen(all([value.run(event), contentType(event)]), ([data, type]) =>
          data === null ? null : relabel(toBinary(data), type, undefined),
        ),
      ),
  }),
  remover('remove-variable', 'flow variables', 'variableName', 'invocation'),
  remover('remove-session-variable', 'session variables', 'variableName', 'session'),
  remover('remove-property', 'outbound properties', 'propertyName', 'outbound'),
  remover('remove-attachment', 'outbound attachments', 'attachmentName', 'outboundAttachments'),
  copier('properties', 'propertyName', 'inbound', 'outbound'),
  copier('attachments', 'attachmentName', 'inboundAttachments', 'outboundAttachments'),
  messageProperties,
];
