import type { ElementSpec } from '../../engine/spec/element.ts';
import { refusedAuthentications } from './authentication.ts';
import { listenerElements } from './mule3-listener.ts';
import { requestElements } from './mule3-request.ts';
import { transportElements } from './mule3-transport.ts';

export const elements: readonly ElementSpec<unknown>[] = [
  ...listenerElements,
  ...requestElements,
  ...transportElements,
  ...refusedAuthentications,
];
