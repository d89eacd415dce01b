import { CoreErrors } from '../../../engine/error-type.ts';
import type { MuleEvent } from '../../../engine/event.ts';
import { MuleError } from '../../../engine/mule-error.ts';
import type { Processor } from '../../../engine/processor.ts';
import type { BuildContext } from '../../../engine/spec/context.ts';
import {
  ConfigError,
  defineElement,
  type ElementSpec,
  type Fields,
  type Settings,
} from '../../../engine/spec/element.ts';
import { optional, withDefault } from '../../../engine/spec/fields.ts';
import { relabel } from '../../../engine/spec/output-type.ts';
import { PROCESSOR } from '../../../engine/spec/roles.ts';
import { flag, mapped, mediaType, text } from '../../../engine/spec/types.ts';
import { NO_JVM } from '../../../mel/emit/names.ts';
import { classOf, instanceTest } from '../../../mel/runtime/classes.ts';
import { DataError } from '../../../values/data-error.ts';
import { andThen, attempt, type MaybePromise } from '../../../values/maybe-promise.ts';
import type { Data } from '../../../values/value.ts';

const STOCK_CLASS = /^(java|org\.(w3c|dom4j|codehaus\.jackson|mule\.module\.json))\./;

const returnClass = mapped(text, (name) => {
  if (STOCK_CLASS.test(name) || (!name.includes('.') && instanceTest(name))) return name;
  throw new ConfigError(`A payload cannot be a ${name} here. ${NO_JVM}`, { code: 'java-call' });
});

const TRANSFORMER_FIELDS = {
  name: optional(text),
  returnClass: optional(returnClass),
  ignoreBadInput: withDefault(flag, 'false'),
  encoding: optional(text),
  mimeType: optional(mediaType),
};

type Common = Settings<typeof TRANSFORMER_FIELDS>;

interface TransformerDefinition<F extends Fields> {
  readonly name: string;
  readonly summary: string;
  readonly fields?: F;
  /** The kinds of payload that it takes. `ignoreBadInput` lets any other pass. */
  accepts?(payload: Data): boolean;
  /** Yields the function that gives the new payload. */
  create(settings: Settings<F> & Common, context: BuildContext): (event: MuleEvent) => MaybePromise<Data>;
}

/** A transformer that may stand in a flow, in an endpoint or at the top level. */
export function defineTransformer<F extends Fields>(
  definition: TransformerDefinition<F>,
): ElementSpec<Processor> {
  const { name, summary, accepts } = definition;
  return defineElement<Fields, Processor>({
    name,
    summary,
    role: PROCESSOR,
    global: true,
    fields: { ...TRANSFORMER_FIELDS, ...definition.fields },
    create(settings, context) {
      const { mimeType, encoding, ignoreBadInput } = settings as Common;
      const transform = definition.create(settings as Settings<F> & Common, context);
      function run(event: MuleEvent): MaybePromise<void> {
        if (accepts && !accepts(event.payload)) {
          if (ignoreBadInput) return undefined;
          throw new DataError(`<${name}> cannot take a payload that is a ${classOf(event.payload)}`);
        }
        return andThen(transform(event), (data) => {
          event.payload = relabel(data, mimeType, encoding);
        });
      }
      return (event) => attempt(() => run(event), rethrow);
    },
  });
}

function rethrow(error: unknown): never {
  throw error instanceof DataError
    ? new MuleError(CoreErrors.TRANSFORMATION, error.message, { cause: error })
    : error;
}
