import type { ElementSpec } from '../../engine/spec/element.ts';
import { asyncScope } from './async.ts';
import { configurationElements } from './configuration.ts';
import { dynamicEvaluate, parseTemplate } from './dynamic-scripts.ts';
import { errorHandlerElements } from './error-handlers.ts';
import { flow, flowRef, subFlow } from './flow.ts';
import { foreach } from './foreach.ts';
import { logger } from './logger.ts';
import { parallelForeach, scatterGather } from './parallel.ts';
import { choice, firstSuccessful, roundRobin } from './routers.ts';
import { removeVariable, setPayload, setVariable } from './setters.ts';
import { transform } from './transform.ts';
import { raiseError, tryScope } from './try.ts';
import { untilSuccessful } from './until-successful.ts';

export const elements: readonly ElementSpec<unknown>[] = [
  flow,
  subFlow,
  flowRef,
  logger,
  setPayload,
  setVariable,
  removeVariable,
  transform,
  dynamicEvaluate,
  parseTemplate,
  choice,
  firstSuccessful,
  roundRobin,
  foreach,
  parallelForeach,
  scatterGather,
  asyncScope,
  untilSuccessful,
  tryScope,
  raiseError,
  ...errorHandlerElements,
  ...configurationElements,
];
