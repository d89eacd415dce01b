import { type ElementSpec, refusedElement } from '../../engine/spec/element.ts';
import { jdbcTransport } from './jdbc-transport.ts';
import { configs } from './mule3-config.ts';
import { operations } from './mule3-operations.ts';
import { templateQuery } from './mule3-query.ts';

export const elements: readonly ElementSpec<unknown>[] = [
  ...configs,
  templateQuery,
  ...operations,
  ...jdbcTransport,
  refusedElement(
    'db:no-operation-selected',
    'Studio leaves this where no operation was chosen. Choose one, or remove it.',
  ),
];
