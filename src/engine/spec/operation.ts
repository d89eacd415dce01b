import { all, andThen, attempt, type MaybePromise } from '../../values/maybe-promise.ts';
import { ErrorType, splitTypeName } from '../error-type.ts';
import type { MuleEvent } from '../event.ts';
import type { Message } from '../message.ts';
import { MuleError, toMuleError } from '../mule-error.ts';
import type { Processor } from '../processor.ts';
import type { BuildContext } from './context.ts';
import {
  defineElement,
  type ElementDefinition,
  type ElementSpec,
  type Fields,
  type Settings,
} from './element.ts';
import { child, children, optional, required, withDefault } from './fields.ts';
import { relabel } from './output-type.ts';
import { RECONNECT_STRATEGIES, type ReconnectStrategy, reconnecting } from './reconnection.ts';
import { PROCESSOR } from './roles.ts';
import { TARGET_FIELDS, withTarget } from './target.ts';
import { dynamic, mediaType, text } from './types.ts';

/** A connector's work. It returns the new message, or nothing to leave the message as it is. */
export interface Operation {
  (event: MuleEvent): MaybePromise<Message | undefined>;
  /** The strategy of the operation's connection, for when it names none of its own. */
  readonly reconnect?: ReconnectStrategy | undefined;
}

/** Gives an operation the reconnection strategy of its configuration. */
export function using({ reconnect }: Pick<Operation, 'reconnect'>, operation: Operation): Operation {
  return Object.assign(operation, { reconnect });
}

interface OperationDefinition<F extends Fields>
  extends Omit<ElementDefinition<F, Processor>, 'role' | 'create'> {
  create(settings: Settings<F>, context: BuildContext): Operation;
}

const errorMapping = defineElement({
  name: 'error-mapping',
  summary: "Gives an operation's error another type.",
  fields: { sourceType: withDefault(text, 'ANY'), targetType: required(text) },
  create: ({ sourceType, targetType }) => ({
    from: splitTypeName(sourceType),
    to: ErrorType.parse(targetType),
  }),
});

export const OPERATION_FIELDS = {
  ...TARGET_FIELDS,
  outputMimeType: optional(dynamic(mediaType)),
  outputEncoding: optional(dynamic(text)),
  errorMappings: children(errorMapping),
  reconnect: child(RECONNECT_STRATEGIES),
};

type OperationSettings = Settings<typeof OPERATION_FIELDS>;

/** A Mule 4 operation, with what they all have: `target`, output type, error mappings and reconnection. */
export function defineOperation<F extends Fields>(
  definition: OperationDefinition<F>,
): ElementSpec<Processor> {
  return defineElement<Fields, Processor>({
    ...definition,
    role: PROCESSOR,
    fields: { ...OPERATION_FIELDS, ...definition.fields },
    create(settings, context) {
      const common = settings as OperationSettings;
      const operation = definition.create(settings as Settings<F>, context);
      const processor = settingMessage(retrying(operation, common, context), common);
      return withTarget(mappingErrors(processor, common), common);
    },
  });
}

function retrying(operation: Operation, settings: OperationSettings, { runtime }: BuildContext): Operation {
  const strategy = settings.reconnect ?? operation.reconnect;
  if (!strategy) return operation;
  // A transaction dies with its connection, so there the error has to reach whoever began it.
  return (event) =>
    event.transaction?.active ? operation(event) : reconnecting(strategy, runtime, () => operation(event));
}

function settingMessage(
  operation: Operation,
  { outputMimeType, outputEncoding }: OperationSettings,
): Processor {
  return (event) =>
    andThen(operation(event), (message) => {
      if (!message) return undefined;
      return andThen(all([outputMimeType?.(event), outputEncoding?.(event)]), ([type, encoding]) => {
        event.payload = relabel(message.payload, type, encoding);
        event.attributes = message.attributes;
      });
    });
}

function mappingErrors(processor: Processor, { errorMappings }: OperationSettings): Processor {
  if (errorMappings.length === 0) return processor;
  function rethrowMapped(error: unknown): never {
    const failure = toMuleError(error);
    const mapping = errorMappings.find(({ from }) => failure.matches(...from));
    if (!mapping) throw failure;
    // With the error that it stood in for, it would still pass for an outage.
    const { suppressed, ...details } = failure.details;
    throw new MuleError(mapping.to, failure.message, { cause: suppressed, ...details });
  }
  return (event) => attempt(() => processor(event), rethrowMapped);
}
