import type { ElementSpec } from '../../engine/spec/element.ts';
import { cronScheduler, poll } from './poll.ts';
import { QUARTZ_ELEMENTS } from './quartz.ts';

export const elements: readonly ElementSpec<unknown>[] = [poll, cronScheduler, ...QUARTZ_ELEMENTS];
