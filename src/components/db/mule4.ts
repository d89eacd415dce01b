import type { ElementSpec } from '../../engine/spec/element.ts';
import { config } from './mule4-config.ts';
import { operations } from './mule4-operations.ts';

export const elements: readonly ElementSpec<unknown>[] = [config, ...operations];
