// Events that outlive their flow's run: they are in the state store before their source lets go of them.

import { onOwnCopy } from '../../../engine/bindings/mel-bindings.ts';
import { Postponed, type QueueConsumer } from '../../../engine/concurrency/queue-consumer.ts';
import { MuleEvent, NO_PROPERTIES, type PropertyScopes } from '../../../engine/event.ts';
import type { Parking } from '../../../engine/failed/failed-list.ts';
import { type MuleError, toMuleError } from '../../../engine/mule-error.ts';
import type { Processor } from '../../../engine/processor.ts';
import { Run } from '../../../engine/run.ts';
import type { Runtime } from '../../../engine/runtime.ts';
import type { BuildContext } from '../../../engine/spec/context.ts';
import { Variables } from '../../../engine/variables.ts';
import { decodeData, encodeData } from '../../../formats/index.ts';
import type { Change } from '../../../state/store.ts';
import { type DwObject, objectOf } from '../../../values/object.ts';
import type { Data, Value } from '../../../values/value.ts';

class Origins {
  readonly counts = new Map<string, number>();
}

/** A name for one element's stored work, which stays the same across restarts and most edits of the app. */
function originOf({ runtime, site }: BuildContext): string {
  const { counts } = runtime.service(Origins);
  const prefix = `${site.element}/${site.owner}`;
  counts.set(prefix, (counts.get(prefix) ?? 0) + 1);
  return `${prefix}/${counts.get(prefix)}`;
}

function surroundingsOf({ properties, run }: MuleEvent): Value {
  const scopes = Object.entries(properties).map(([name, variables]) => [
    name,
    (variables as Variables).toObject(),
  ]);
  return [run.correlationId, objectOf(Object.fromEntries(scopes))];
}

export class KeptEvents {
  readonly origin: string;
  readonly flow: string;
  private readonly runtime: Runtime;
  private readonly context: BuildContext;

  constructor(context: BuildContext) {
    this.origin = originOf(context);
    this.flow = context.site.owner ?? '';
    this.runtime = context.runtime;
    this.context = context;
  }

  encode(event: MuleEvent): Uint8Array {
    return encodeData([event.payload, event.attributes, event.vars.toObject(), surroundingsOf(event)]);
  }

  decode(bytes: Uint8Array): MuleEvent {
    const [payload = null, attributes = null, vars = null, resume = null] = decodeData(bytes);
    return this.restore(payload, attributes, vars, resume);
  }

  /** Runs the body, and commits `done` with its outcome: the event goes on the failed list if it fails. */
  async finish(event: MuleEvent, body: Processor, done: readonly Change[]): Promise<void> {
    const { runtime } = this;
    const attempt = event.fork();
    try {
      await onOwnCopy(body, this.context)(attempt);
    } catch (error) {
      event.run.abandon();
      if (error instanceof Postponed) throw error;
      const parking = this.park(event, toMuleError(error));
      await runtime.state.commit([...done, ...parking.changes]);
      return parking.announce();
    }
    return event.run.handOver(runtime.state, done);
  }

  /** Takes up what `hinny failed retry` sends back. */
  retries(body: Processor): QueueConsumer {
    return this.runtime.failed.retries(
      this.origin,
      this.flow,
      1,
      ({ payload, attributes, vars, resume }, taken) =>
        this.finish(this.restore(payload, attributes, vars, resume), body, taken),
    );
  }

  private park(event: MuleEvent, error: MuleError): Parking {
    const { origin, flow, runtime } = this;
    const { payload, attributes } = event;
    runtime.logError(error, event);
    const content = { payload, attributes, vars: event.vars.toObject(), resume: surroundingsOf(event) };
    return runtime.failed.park({ kind: 'message', origin, flow, error, ...content });
  }

  private restore(payload: Data, attributes: Data, vars: Data, resume: Data): MuleEvent {
    const [correlationId, scopes] = resume as [string, DwObject];
    const event = new MuleEvent(new Run(this.flow, correlationId), payload, attributes);
    const restored = scopes.entries().map(([name, object]) => [name, Variables.from(object as DwObject)]);
    event.vars = Variables.from(vars as DwObject);
    event.properties = { ...NO_PROPERTIES, ...(Object.fromEntries(restored) as Partial<PropertyScopes>) };
    return event;
  }
}
