import type { ElementSpec } from '../../engine/spec/element.ts';
import { config } from './mule4-config.ts';
import { listener } from './mule4-listener.ts';
import { operations } from './mule4-operations.ts';

export const elements: readonly ElementSpec<unknown>[] = [config, listener, ...operations];
