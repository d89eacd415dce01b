// MUnit 2.
import { defineElement, type ElementSpec, inertElement } from '../../engine/spec/element.ts';
import { child, children, inert, optional, required } from '../../engine/spec/fields.ts';
import { listElement } from '../../engine/spec/parts.ts';
import { dynamic, expression, integerFrom, text } from '../../engine/spec/types.ts';
import { scopeElement } from '../mocking.ts';
import { COMMON_ELEMENTS, IGNORE_FIELD, Suite, TEST_FIELDS, toolElements } from '../suite.ts';
import { ASSERTION_ELEMENTS } from './assertions.ts';
import { setEvent } from './event.ts';
import { MOCK_ELEMENTS } from './mocks.ts';
import { STORAGE_ELEMENTS } from './storage.ts';

const READ_EARLIER = 'It gives properties, so it is read before the suite is loaded.';

const config: ElementSpec<void> = defineElement({
  name: 'munit:config',
  summary: 'Marks a file as a suite.',
  global: true,
  fields: {
    ...IGNORE_FIELD,
    minMuleVersion: inert('Hinny runs the suites of every version of Mule 4.'),
    parameterizations: children(inertElement('munit:parameterizations', READ_EARLIER)),
  },
  create({ ignore }, { runtime }) {
    runtime.service(Suite).config = { ignore, startsSources: false };
  },
});

const dynamicPort: ElementSpec<void> = defineElement({
  name: 'munit:dynamic-port',
  summary: `Sets a property to a free port. ${READ_EARLIER}`,
  global: true,
  fields: { propertyName: required(text), min: optional(integerFrom(1)), max: optional(integerFrom(1)) },
  create: () => undefined,
});

const enableFlowSource = defineElement({
  name: 'munit:enable-flow-source',
  summary: 'A flow whose source runs during the test.',
  fields: { value: required(dynamic(text)) },
  create: ({ value }) => value,
});

const test: ElementSpec<void> = defineElement({
  name: 'munit:test',
  summary: 'A test.',
  global: true,
  fields: {
    ...TEST_FIELDS,
    expectedErrorType: optional(text),
    expectedErrorDescription: optional(text),
    expectedException: optional(expression),
    expectException: optional(expression),
    sources: child(listElement('munit:enable-flow-sources', enableFlowSource)),
    behavior: child(scopeElement('munit:behavior', 'Sets the mocks and spies up.')),
    execution: child(scopeElement('munit:execution', 'Runs what is tested.')),
    validation: child(scopeElement('munit:validation', 'Checks the result.')),
  },
  create(settings, { runtime, site }) {
    const { name, ignore, timeOut, sources = [], behavior, execution, validation } = settings;
    const expected = {
      type: settings.expectedErrorType,
      description: settings.expectedErrorDescription,
      exception: settings.expectedException ?? settings.expectException,
    };
    const phases = [behavior, execution, validation].map((phase) => phase ?? (() => undefined));
    runtime.service(Suite).tests.set(name, { site, ignore, timeOut, expected, sources, phases });
  },
});

export const elements: readonly ElementSpec<unknown>[] = [
  config,
  dynamicPort,
  test,
  setEvent,
  inertElement('munit-tools:config', 'It has no settings.'),
  ...COMMON_ELEMENTS,
  ...toolElements('munit-tools'),
  ...MOCK_ELEMENTS,
  ...ASSERTION_ELEMENTS,
  ...STORAGE_ELEMENTS,
];

export { addFunctions } from './functions.ts';
