import { CoreErrors } from '../../../engine/error-type.ts';
import type { MuleEvent } from '../../../engine/event.ts';
import { CORRELATION, getHeader, setProperty } from '../../../engine/message-properties.ts';
import { MuleError } from '../../../engine/mule-error.ts';
import { type Processor, surrounding } from '../../../engine/processor.ts';
import { defineElement, type ElementSpec } from '../../../engine/spec/element.ts';
import { inert, withDefault } from '../../../engine/spec/fields.ts';
import { PROCESSOR } from '../../../engine/spec/roles.ts';
import { flag, integerFrom } from '../../../engine/spec/types.ts';
import { toBinary, toText } from '../../../formats/index.ts';
import { storable } from '../../../mel/runtime/convert.ts';
import { BinaryBuilder } from '../../../values/binary.ts';
import type { Data } from '../../../values/value.ts';
import { type GroupRules, Groups, numberIn } from './groups.ts';
import { KeptEvents } from './kept-events.ts';
import { infoMapping } from './splitters.ts';

const IN_STATE_STORE = inert('Waiting parts are always kept in the state store.');

function inSequence(parts: MuleEvent[]): MuleEvent[] {
  return parts.toSorted(
    (left, right) => numberIn(left, CORRELATION.sequence) - numberIn(right, CORRELATION.sequence),
  );
}

/** One event, with the variables and properties of the part that came last. */
function merging(payloadOf: (payloads: Data[]) => Data): GroupRules['combine'] {
  return (parts, beforeSplit) => {
    const whole = parts.at(-1)!.fork();
    whole.payload = payloadOf(inSequence(parts).map(({ payload }) => payload));
    for (const name of Object.values(CORRELATION)) {
      setProperty(whole, 'outbound', name, beforeSplit?.get(name));
    }
    return [whole];
  };
}

function joinedBytes(payloads: Data[]): Data {
  const bytes = new BinaryBuilder();
  for (const payload of payloads) for (const chunk of toBinary(payload).chunks()) bytes.append(chunk);
  return bytes.build();
}

function aggregator(name: string, summary: string, combine: GroupRules['combine']): ElementSpec<Processor> {
  return defineElement({
    name,
    summary,
    role: PROCESSOR,
    fields: {
      timeout: withDefault(integerFrom(0), '0'),
      failOnTimeout: withDefault(flag, 'true'),
      persistentStores: IN_STATE_STORE,
      storePrefix: IN_STATE_STORE,
      'event-groups-object-store-ref': IN_STATE_STORE,
      'processed-groups-object-store-ref': IN_STATE_STORE,
      mapping: infoMapping,
    },
    create({ timeout, failOnTimeout, mapping }, context) {
      const { runtime } = context;
      const kept = new KeptEvents(context);
      let groups: Groups;
      runtime.onStart(() => groups.start());
      return surrounding((rest) => {
        groups = new Groups({ timeout, failOnTimeout, combine }, rest, kept, runtime);
        return async (event) => {
          const id = (await mapping?.run(event)) ?? getHeader(event, CORRELATION.id);
          if (id === undefined) {
            throw new MuleError(CoreErrors.ROUTING, 'The message has no correlation ID to aggregate it by');
          }
          await groups.add(toText(id), event);
        };
      });
    },
  });
}

export const aggregatorElements: readonly ElementSpec<Processor>[] = [
  aggregator(
    'collection-aggregator',
    'Waits for all the parts of a group, and goes on with a list of them.',
    merging((payloads) => payloads.map(storable)),
  ),
  aggregator(
    'message-chunk-aggregator',
    'Waits for all the parts of a group, and goes on with their bytes joined.',
    merging(joinedBytes),
  ),
  aggregator(
    'resequencer',
    'Waits for all the parts of a group, and lets them go on in their order.',
    inSequence,
  ),
];
