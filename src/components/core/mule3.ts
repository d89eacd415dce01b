import type { ElementSpec } from '../../engine/spec/element.ts';
import { subFlow } from './flow.ts';
import { logger } from './logger.ts';
import { aggregatorElements } from './mule3/aggregators.ts';
import { configurationElements } from './mule3/configuration.ts';
import { exceptionStrategyElements } from './mule3/exception-strategies.ts';
import { filterElements } from './mule3/filters.ts';
import { compositeSource, flow } from './mule3/flow.ts';
import { jsonElements } from './mule3/json.ts';
import { propertyElements } from './mule3/properties.ts';
import { referenceElements } from './mule3/references.ts';
import { requestReply } from './mule3/request-reply.ts';
import { routerElements } from './mule3/routers.ts';
import { scopeElements } from './mule3/scopes.ts';
import { splitterElements } from './mule3/splitters.ts';
import { threadingElements } from './mule3/threading.ts';
import { transformMessage } from './mule3/transform-message.ts';
import { transformerElements } from './mule3/transformers.ts';
import { untilSuccessful } from './mule3/until-successful.ts';
import { xmlElements } from './mule3/xml.ts';

export const elements: readonly ElementSpec<unknown>[] = [
  flow,
  subFlow,
  compositeSource,
  logger,
  transformMessage,
  untilSuccessful,
  requestReply,
  ...splitterElements,
  ...aggregatorElements,
  ...referenceElements,
  ...propertyElements,
  ...routerElements,
  ...scopeElements,
  ...filterElements,
  ...transformerElements,
  ...jsonElements,
  ...xmlElements,
  ...exceptionStrategyElements,
  ...threadingElements,
  ...configurationElements,
];
