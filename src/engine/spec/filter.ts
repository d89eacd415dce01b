import { andThen } from '../../values/maybe-promise.ts';
import type { Dynamic } from '../expression.ts';
import type { Processor } from '../processor.ts';
import type { BuildContext } from './context.ts';
import { defineElement, type ElementSpec, type Fields, type Settings } from './element.ts';
import { optional } from './fields.ts';
import { PROCESSOR } from './roles.ts';
import { text } from './types.ts';

/** A Mule 3 filter. As a processor it ends the flow, without an error, for a message that it does not accept. */
export interface Filter extends Processor {
  readonly accepts: Dynamic<boolean>;
}

interface FilterDefinition<F extends Fields> {
  readonly name: string;
  readonly summary: string;
  readonly fields: F;
  create(settings: Settings<F>, context: BuildContext): Dynamic<boolean>;
}

/** A filter that may stand in a flow, an endpoint or another filter, or at the top level. */
export function defineFilter<F extends Fields>(definition: FilterDefinition<F>): ElementSpec<Filter> {
  const spec = defineElement<Fields, Processor>({
    ...definition,
    role: PROCESSOR,
    global: true,
    fields: { name: optional(text), ...definition.fields },
    create: (settings, context) => filterOf(definition.create(settings as Settings<F>, context)),
  });
  return spec as ElementSpec<Filter>;
}

export function isFilter(processor: Processor): processor is Filter {
  return 'accepts' in processor;
}

function filterOf(accepts: Dynamic<boolean>): Filter {
  const processor: Processor = (event) =>
    andThen(accepts(event), (accepted) => {
      if (!accepted) event.halted = true;
    });
  return Object.assign(processor, { accepts });
}
