import type { ElementSpec } from '../../engine/spec/element.ts';
import { bulkElements } from './specs/mule3-bulk.ts';
import { configElements } from './specs/mule3-config.ts';
import { recordElements } from './specs/mule3-records.ts';
import { refusals } from './specs/refusals.ts';

export const elements: readonly ElementSpec<unknown>[] = [
  ...configElements,
  ...recordElements,
  ...bulkElements,
  ...refusals('sfdc', 'Put sfdc:query or sfdc:query-all in a poll, with a watermark on LastModifiedDate.'),
];
