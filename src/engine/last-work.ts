// A mark covers all the work of its run, so it may commit with a batch job's load only if nothing follows that.
import { always } from '../values/maybe-promise.ts';
import type { Site } from './location.ts';
import type { Processor } from './processor.ts';

/** These end when their last processor does. Any other scope may repeat it, or have work beside or after it. */
const PLAIN_SCOPES = ['flow', 'sub-flow', 'choice', 'when', 'otherwise', 'try', 'processor-chain'];
/** What may stand below a processor, and still do no work after it. */
const NO_WORK = /^(logger|when|otherwise|error-handler|.*exception-strategy)$/;

/** The processor of the element at `site`, such that its event says whether the flow has work after it. */
export function notingWorkAhead(processor: Processor, site: Site): Processor {
  return endsItsFlow(site) ? processor : withWorkAhead(processor);
}

export function withWorkAhead(processor: Processor): Processor {
  return (event) => {
    if (event.hasWorkAhead) return processor(event);
    event.hasWorkAhead = true;
    return always(
      () => processor(event),
      () => {
        event.hasWorkAhead = false;
      },
    );
  };
}

export function endsItsFlow({ parent, location }: Site): boolean {
  if (!parent) return true;
  if (!PLAIN_SCOPES.includes(parent.element)) return false;
  const position = parent.children.findIndex((child) => child.location === location);
  return parent.children.slice(position + 1).every(({ name }) => NO_WORK.test(name)) && endsItsFlow(parent);
}
