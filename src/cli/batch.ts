import { parseArgs } from 'node:util';
import {
  type BatchInstanceReport,
  type BatchSelection,
  cancelBatches,
  listBatches,
  resumeBatches,
} from '../app/batch-actions.ts';
import { stateLocation } from '../app/state-location.ts';
import { systemClock } from '../state/clock.ts';
import { openState } from '../state/open.ts';
import type { StateStore } from '../state/store.ts';
import { onlyApp } from './app-options.ts';
import { asPlainText } from './log-printer.ts';
import { UsageError } from './usage-error.ts';
import { counted } from './wording.ts';

const OPTIONS = {
  state: { type: 'string' },
  job: { type: 'string' },
  discard: { type: 'boolean', default: false },
  json: { type: 'boolean' },
} as const;

interface Action {
  run(state: StateStore, selection: BatchSelection, discard: boolean): Promise<BatchInstanceReport[]>;
  describe(instance: BatchInstanceReport): string;
  readonly whenNone: string;
}
