import type { ElementSpec } from '../../engine/spec/element.ts';
import { defineOperation } from '../../engine/spec/operation.ts';
import { CHECKS, MULE_4_CHECKS } from './checks.ts';
import {
  COMMON_FIELDS,
  config,
  separateProcessors,
  validating,
  validatingAll,
  validationError,
} from './validators.ts';

const validators = Object.entries({ ...CHECKS, ...MULE_4_CHECKS }).map(([name, check]) =>
  defineOperation({
    name: `validation:${name}`,
    summary: check.summary,
    errors: [validationError(check.error)],
    fields: { ...COMMON_FIELDS, ...check.fields },
    create: (settings) => validating(check, settings),
  }),
);

const all = defineOperation({
  name: 'validation:all',
  summary: 'Runs all its validators, and fails if any of them does.',
  errors: [validationError('MULTIPLE')],
  fields: { validators: separateProcessors },
  create: ({ validators }) => validatingAll(validators, 0),
});

const any = defineOperation({
  name: 'validation:any',
  summary: 'Fails if all its validators do.',
  errors: [validationError('MULTIPLE')],
  fields: { validators: separateProcessors },
  create: ({ validators }) => validatingAll(validators, Math.max(validators.length - 1, 0)),
});

export const elements: readonly ElementSpec<unknown>[] = [config, all, any, ...validators];
