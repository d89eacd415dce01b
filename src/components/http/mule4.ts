import { type ElementSpec, refusedElement } from '../../engine/spec/element.ts';
import { refusedAuthentications } from './authentication.ts';
import { listenerElements } from './mule4-listener.ts';
import { requestElements } from './mule4-request.ts';

export const elements: readonly ElementSpec<unknown>[] = [
  ...listenerElements,
  ...requestElements,
  ...refusedAuthentications,
  refusedElement('http:load-static-resource', 'Serve the files from a web server, or answer with file:read.'),
  refusedElement('http:polling-source', 'Use a scheduler, an http:request and an object store for the mark.'),
];
