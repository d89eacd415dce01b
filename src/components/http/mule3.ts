import type { ElementSpec } from '../../engine/spec/element.ts';
import { refusedAuthentications } from './authentication.ts';
import { listenerElements } from './mule3-listener.ts';
import { bodyToParameters } from './mule3-parameters.ts';
import { requestElements } from './mule3-request.ts';
import { transportElements } from './mule3-transport.ts';
import { staticResourceHandler } from './static-resource.ts';

export const elements: readonly ElementSpec<unknown>[] = [
  ...listenerElements,
  ...requestElements,
  ...transportElements,
  staticResourceHandler,
  bodyToParameters,
  ...refusedAuthentications,
];
