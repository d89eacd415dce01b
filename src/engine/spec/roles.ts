import type { ErrorHandler } from '../error-handler.ts';
import type { Flow } from '../flow.ts';
import type { Processor } from '../processor.ts';
import type { Source } from '../source.ts';
import { defineRole, type Role } from './element.ts';

export const PROCESSOR: Role<Processor> = defineRole('processor');
export const SOURCE: Role<Source> = defineRole('source');
export const FLOW: Role<Flow> = defineRole('flow or sub-flow');
export const ERROR_HANDLER: Role<ErrorHandler> = defineRole('error handler');
