import { CoreErrors } from '../../engine/error-type.ts';
import { constant } from '../../engine/expression.ts';
import { MuleError } from '../../engine/mule-error.ts';
import type { Processor } from '../../engine/processor.ts';
import { defineElement, type ElementSpec, inertElement } from '../../engine/spec/element.ts';
import { child, required, withDefault } from '../../engine/spec/fields.ts';
import { listElement } from '../../engine/spec/parts.ts';
import { PROCESSOR } from '../../engine/spec/roles.ts';
import { text } from '../../engine/spec/types.ts';
import { exception } from '../errors.ts';
import { COUNT_FIELDS, mocking, scopeElement, spying, verifying } from '../mocking.ts';
import { type AttributeCondition, processorPattern } from '../selection.ts';
import { evaluateMessage, messageFields, valueField } from './message.ts';

const attributeSpecs: ElementSpec<AttributeCondition>[] = ['mock:with-attribute', 'mock:attribute'].map(
  (name) =>
    defineElement({
      name,
      summary: 'A value, or a matcher, for an attribute of the processor.',
      fields: { name: required(text), whereValue: valueField('whereValue') },
      create: (settings) => ({ name: constant(settings.name), value: settings.whereValue }),
    }),
);

const conditions = child(
  ['mock:with-attributes', 'mock:attributes'].map((name) => listElement(name, attributeSpecs)),
);
const messageProcessor = withDefault(processorPattern, '.*:.*');

const thenReturn = defineElement({
  name: 'mock:then-return',
  summary: 'What the mocked processor sets.',
  fields: messageFields('mock'),
  create: (settings) => settings,
});

const when: ElementSpec<Processor> = defineElement({
  name: 'mock:when',
  summary: 'Replaces the matching processors until the test ends.',
  role: PROCESSOR,
  fields: { messageProcessor, conditions, returned: child(thenReturn) },
  create: ({ returned, ...settings }, context) =>
    mocking({ ...settings, pattern: settings.messageProcessor }, context, (event) =>
      returned ? evaluateMessage(returned, event) : () => undefined,
    ),
});

const throwAn: ElementSpec<Processor> = defineElement({
  name: 'mock:throw-an',
  summary: 'Makes the matching processors throw.',
  role: PROCESSOR,
  fields: { whenCalling: messageProcessor, 'exception-ref': required(exception), conditions },
  create: (settings, context) =>
    mocking({ ...settings, pattern: settings.whenCalling }, context, async (event) => {
      const { description, ...details } = await settings['exception-ref'](event);
      return () => {
        throw new MuleError(CoreErrors.UNKNOWN, description, details);
      };
    }),
});

const spy: ElementSpec<Processor> = defineElement({
  name: 'mock:spy',
  summary: 'Runs assertions before and after the matching processors.',
  role: PROCESSOR,
  fields: {
    messageProcessor,
    conditions,
    before: child(scopeElement('mock:assertions-before-call', 'Runs on a copy of the message that arrives.')),
    after: child(scopeElement('mock:assertions-after-call', 'Runs on a copy of the message that leaves.')),
  },
  create: (settings, context) => spying({ ...settings, pattern: settings.messageProcessor }, context),
});

const verifyCall: ElementSpec<Processor> = defineElement({
  name: 'mock:verify-call',
  summary: 'Asserts how often the matching processors have been called.',
  role: PROCESSOR,
  fields: { messageProcessor, conditions, ...COUNT_FIELDS },
  create: (settings, context) => verifying({ ...settings, pattern: settings.messageProcessor }, context),
});

export const MOCK_ELEMENTS: readonly ElementSpec<unknown>[] = [
  inertElement('mock:config', 'It has no settings.'),
  when,
  throwAn,
  spy,
  verifyCall,
];
