import type { ElementSpec } from '../../engine/spec/element.ts';

export const elements: readonly ElementSpec<unknown>[] = [];
