import type { ElementSpec } from '../../engine/spec/element.ts';
import { bulkElements } from './specs/mule4-bulk.ts';
import { configElements } from './specs/mule4-config.ts';
import { listenerElements } from './specs/mule4-listeners.ts';
import { recordElements } from './specs/mule4-records.ts';
import { refusals } from './specs/refusals.ts';

export const elements: readonly ElementSpec<unknown>[] = [
  ...configElements,
  ...recordElements,
  ...bulkElements,
  ...listenerElements,
  ...refusals(
    'salesforce',
    'Poll with salesforce:modified-object-listener, or the one for new or deleted objects.',
  ),
];
