import type { MuleEvent } from '../../../engine/event.ts';
import type { Message } from '../../../engine/message.ts';
import type { BuildContext } from '../../../engine/spec/context.ts';
import type { ElementSpec, Fields, Settings } from '../../../engine/spec/element.ts';
import { type Evaluated, evaluating } from '../../../engine/spec/evaluating.ts';
import { defineOperation } from '../../../engine/spec/operation.ts';
import { andThen } from '../../../values/maybe-promise.ts';
import type { FileErrors } from '../engine/errors.ts';
import type { Volume } from '../engine/volume.ts';
import type { ConfigParts, Connector, FileConfig } from './connector.ts';
import type { MatcherParts } from './matcher.ts';

/** What the elements of one connector share. */
export interface OperationParts {
  readonly connector: Connector;
  readonly config: ConfigParts;
  readonly matcher: MatcherParts;
}

/** Resolves to the new message, if there is one. */
type FileWork<S> = (
  volume: Volume,
  settings: Evaluated<S>,
  event: MuleEvent,
  config: FileConfig,
) => Promise<Message> | Promise<void>;

interface FileOperation<F extends Fields> {
  /** Without its prefix. */
  readonly name: string;
  readonly summary: string;
  readonly errors: readonly (keyof FileErrors['types'])[];
  readonly fields: F;
  create(settings: Settings<F>, context: BuildContext): FileWork<Settings<F>>;
}

/** An operation that is handed its volume, and its settings with the expressions worked out. */
export function defineFileOperation<F extends Fields>(
  { connector, config: configParts }: OperationParts,
  definition: FileOperation<F>,
): ElementSpec<unknown> {
  return defineOperation<Fields>({
    name: `${connector.prefix}:${definition.name}`,
    summary: definition.summary,
    errors: [...definition.errors, 'CONNECTIVITY' as const, 'RETRY_EXHAUSTED' as const].map(
      (name) => connector.errors.types[name],
    ),
    fields: { 'config-ref': configParts.reference, ...definition.fields },
    create(settings, context) {
      const config = settings['config-ref'] as FileConfig;
      const own = Object.fromEntries(
        Object.keys(definition.fields).map((key) => [key, settings[key]]),
      ) as Settings<F>;
      const evaluate = evaluating(own);
      const work = definition.create(own, context);
      const operation = (event: MuleEvent) =>
        andThen(evaluate(event), (values) =>
          andThen(
            config.volume(event),
            (volume) => work(volume, values, event, config) as Promise<Message | undefined>,
          ),
        );
      return Object.assign(operation, { reconnect: config.reconnect });
    },
  });
}
