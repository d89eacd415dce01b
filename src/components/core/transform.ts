import type { MuleEvent } from '../../engine/event.ts';
import type { Expression } from '../../engine/expression.ts';
import type { Processor } from '../../engine/processor.ts';
import { ConfigError, defineElement, type ElementSpec } from '../../engine/spec/element.ts';
import { child, children, optional, required } from '../../engine/spec/fields.ts';
import { listElement } from '../../engine/spec/parts.ts';
import { PROCESSOR } from '../../engine/spec/roles.ts';
import { script, scriptResource, text } from '../../engine/spec/types.ts';
import { all, andThen } from '../../values/maybe-promise.ts';
import type { Data } from '../../values/value.ts';
import { settingPayload } from './setters.ts';

interface Assignment {
  readonly script: Expression;
  readonly isPayload?: boolean;
  apply(event: MuleEvent, result: Data): void;
}

export const SCRIPT_FIELDS = {
  script: optional(script, { in: '#text' }),
  resource: optional(scriptResource),
};

export function scriptOf(settings: {
  script: Expression | undefined;
  resource: Expression | undefined;
}): Expression {
  const found = settings.resource ?? settings.script;
  if (found) return found;
  throw new ConfigError('It needs a script, or a "resource" that holds one', { code: 'missing-value' });
}

function messagePart(part: 'payload' | 'attributes'): ElementSpec<Assignment> {
  return defineElement({
    name: `ee:set-${part}`,
    summary: `The script that gives the ${part}.`,
    fields: SCRIPT_FIELDS,
    create: (settings) => ({
      script: scriptOf(settings),
      isPayload: part === 'payload',
      apply(event: MuleEvent, result: Data) {
        event[part] = result;
      },
    }),
  });
}

const message = defineElement({
  name: 'ee:message',
  summary: 'The scripts that give the new message.',
  fields: { payload: child(messagePart('payload')), attributes: child(messagePart('attributes')) },
  create: ({ payload, attributes }) => [payload ?? [], attributes ?? []].flat(),
});

const variable: ElementSpec<Assignment> = defineElement({
  name: 'ee:set-variable',
  summary: 'The script that gives a variable.',
  fields: { variableName: required(text), ...SCRIPT_FIELDS },
  create: (settings) => ({
    script: scriptOf(settings),
    apply: (event: MuleEvent, result: Data) => event.setVariable(settings.variableName, result),
  }),
});

const variables = listElement('ee:variables', variable, 'The scripts that give variables.');

export const transform: ElementSpec<Processor> = defineElement({
  name: 'ee:transform',
  summary: 'Transform Message: runs DataWeave scripts, each on the event as it came in.',
  role: PROCESSOR,
  fields: { parts: children([message, variables]) },
  create({ parts }) {
    const assignments = parts.flat();
    const [first] = assignments;
    if (assignments.length === 1 && first?.isPayload) {
      return settingPayload((event) => first.script.run(event));
    }
    return (event) =>
      andThen(all(assignments.map(({ script }) => script.run(event))), (results) => {
        for (const [index, assignment] of assignments.entries()) assignment.apply(event, results[index]!);
      });
  },
});
