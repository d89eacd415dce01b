import type { ElementSpec } from '../../engine/spec/element.ts';
import { cacheElements } from './cache.ts';
import { idempotentValidator } from './idempotent.ts';
import { OPERATIONS } from './operations.ts';
import { config, namedStore, privateStore } from './stores.ts';

export const elements: readonly ElementSpec<unknown>[] = [
  config,
  namedStore,
  ...OPERATIONS,
  idempotentValidator,
  ...cacheElements([privateStore]),
];
