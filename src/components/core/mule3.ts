import type { ElementSpec } from '../../engine/spec/element.ts';
import { subFlow } from './flow.ts';
import { logger } from './logger.ts';
import { configurationElements } from './mule3/configuration.ts';
import { exceptionStrategyElements } from './mule3/exception-strategies.ts';
import { filterElements } from './mule3/filters.ts';
import { compositeSource, flow } from './mule3/flow.ts';
import { jsonElements } from './mule3/json.ts';
import { propertyElements } from './mule3/properties.ts';
import { referenceElements } from './mule3/references.ts';
import { routerElements } from './mule3/routers.ts';
import { scopeElements } from './mule3/scopes.ts';
import { threadingElements } from './mule3/threading.ts';
import { transformMessage } from './mule3/transform-message.ts';
import { transformerElements } from './mule3/transformers.ts';

export const elements: readonly ElementSpec<unknown>[] = [
  flow,
  subFlow,
  compositeSource,
  logger,
  transformMessage,
  ...referenceElements,
  ...propertyElements,
  ...routerElements,
  ...scopeElements,
  ...filterElements,
  ...transformerElements,
  ...jsonElements,
  ...exceptionStrategyElements,
  ...threadingElements,
  ...configurationElements,
];
