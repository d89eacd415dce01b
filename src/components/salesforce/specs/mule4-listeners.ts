import type { Source } from '../../../engine/source.ts';
import { defineElement, type ElementSpec } from '../../../engine/spec/element.ts';
import { blankEvent } from '../../../engine/spec/evaluating.ts';
import { child, inert, optional, required, requiredChild } from '../../../engine/spec/fields.ts';
import { RECONNECT_STRATEGIES } from '../../../engine/spec/reconnection.ts';
import { SOURCE } from '../../../engine/spec/roles.ts';
import { mapped, ref, text } from '../../../engine/spec/types.ts';
import { pollingSource } from '../../../polling/poller.ts';
import { SCHEDULING_STRATEGY } from '../../../polling/scheduling-strategy.ts';
import { type Happening, ObjectSource, parseInstant } from '../listener/object-source.ts';
import { SALESFORCE } from './connection.ts';
import { TIMEOUT_FIELDS, timeoutOf } from './mule4-operation.ts';
import { fixedName } from './names.ts';

const time = mapped({ ...text, label: 'time, as YYYY-MM-DD hh:mm:ss in UTC', standIn: '' }, (value) =>
  value.trim() === '' ? undefined : parseInstant(value),
);

function listener(happening: Happening, element: string): ElementSpec<Source> {
  return defineElement({
    name: `salesforce:${element}`,
    summary: `Polls an object, and runs the flow once for each ${happening} record.`,
    role: SOURCE,
    fields: {
      'config-ref': required(ref(SALESFORCE)),
      objectType: required(fixedName),
      since: optional(time),
      ...TIMEOUT_FIELDS,
      primaryNodeOnly: inert('An object is always polled by one process at a time.'),
      schedule: requiredChild(SCHEDULING_STRATEGY),
      // A poll that cannot connect is always tried again, with back-off.
      reconnect: child(RECONNECT_STRATEGIES),
    },
    create(settings, { runtime }) {
      const { 'config-ref': config, objectType: object, since, schedule } = settings;
      const org = () => config.org(blankEvent());
      const source = new ObjectSource(
        { happening, object, since, org, options: timeoutOf(settings) },
        runtime,
      );
      return pollingSource(source, schedule, runtime);
    },
  });
}

/** Version 9 names them without `-listener`. */
export const listenerElements: readonly ElementSpec<Source>[] = (
  ['new', 'modified', 'deleted'] as const
).flatMap((happening) => [
  listener(happening, `${happening}-object-listener`),
  listener(happening, `${happening}-object`),
]);
