import { type ElementSpec, refusedElement } from '../../engine/spec/element.ts';
import { refusedAuthentications } from './authentication.ts';
import { listenerElements } from './mule4-listener.ts';
import { requestElements } from './mule4-request.ts';
import { loadStaticResource } from './static-resource.ts';

export const elements: readonly ElementSpec<unknown>[] = [
  ...listenerElements,
  ...requestElements,
  ...refusedAuthentications,
  loadStaticResource,
  refusedElement('http:polling-source', 'Use a scheduler, an http:request and an object store for the mark.'),
];
