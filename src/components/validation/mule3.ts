import { defineElement, type ElementSpec, refusedElement } from '../../engine/spec/element.ts';
import { optional, requiredChild } from '../../engine/spec/fields.ts';
import { PROCESSOR } from '../../engine/spec/roles.ts';
import { text } from '../../engine/spec/types.ts';
import { CHECKS, MULE_3_CHECKS } from './checks.ts';
import { COMMON_FIELDS, config, separateProcessors, validating, validatingAll } from './validators.ts';

/** No such class is loaded: exception strategies match the error by this name. */
const exceptionClass = optional(text);

const validators = Object.entries({ ...CHECKS, ...MULE_3_CHECKS }).map(([name, check]) =>
  defineElement({
    name: `validation:${name}`,
    summary: check.summary,
    role: PROCESSOR,
    fields: { ...COMMON_FIELDS, exceptionClass, ...check.fields },
    create: (settings) => validating(check, settings, settings.exceptionClass),
  }),
);

const validations = defineElement({
  name: 'validation:validations',
  summary: 'The validators.',
  fields: { validators: separateProcessors },
  create: ({ validators }) => validators,
});

const all = defineElement({
  name: 'validation:all',
  summary: 'Runs all its validators, and fails if any of them does.',
  role: PROCESSOR,
  fields: {
    'config-ref': COMMON_FIELDS['config-ref'],
    exceptionClass,
    validators: requiredChild(validations),
  },
  create: (settings) => validatingAll(settings.validators, 0, settings.exceptionClass),
});

export const elements: readonly ElementSpec<unknown>[] = [
  config,
  all,
  ...validators,
  refusedElement(
    'validation:custom-validator',
    'Java classes cannot run without a JVM. Use validation:is-true with an expression.',
  ),
];
