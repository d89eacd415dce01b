import { MuleEvent } from '../../engine/event.ts';
import { Run } from '../../engine/run.ts';
import { defineElement } from '../../engine/spec/element.ts';
import {
  child,
  inert,
  optional,
  refused,
  required,
  requiredChild,
  withDefault,
} from '../../engine/spec/fields.ts';
import { RECONNECT_STRATEGIES } from '../../engine/spec/reconnection.ts';
import { SOURCE } from '../../engine/spec/roles.ts';
import { integerFrom, mapped, oneOf, ref, text, timeUnit } from '../../engine/spec/types.ts';
import { pollingSource } from '../../polling/poller.ts';
import { SCHEDULING_STRATEGY } from '../../polling/scheduling-strategy.ts';
import { DATABASE } from './connection/config.ts';
import { type RowSource, wholeTableSource } from './listener/row-source.ts';
import { WatermarkSource } from './listener/watermark-source.ts';
import { ROW_FIELDS } from './shared-elements.ts';

/** Studio leaves an empty attribute behind when a field is cleared. */
const column = optional(mapped(text, (name) => name.trim() || undefined));

export const listener = defineElement({
  name: 'db:listener',
  summary: 'Polls a table, and runs the flow for each row past the watermark or, with none, for every row.',
  role: SOURCE,
  fields: {
    'config-ref': required(ref(DATABASE)),
    table: required(text),
    watermarkColumn: column,
    idColumn: column,
    maxRows: optional(integerFrom(0)),
    fetchSize: ROW_FIELDS.fetchSize,
    queryTimeout: withDefault(integerFrom(0), '0'),
    queryTimeoutUnit: withDefault(timeUnit, 'SECONDS'),
    transactionalAction: withDefault(oneOf(['NONE', 'ALWAYS_BEGIN']), 'NONE'),
    transactionType: refused('XA is not supported. Use LOCAL, with writes that can be repeated.', 'LOCAL'),
    primaryNodeOnly: inert('A table is always polled by one process at a time.'),
    schedule: requiredChild(SCHEDULING_STRATEGY),
    // A poll that cannot connect is always tried again, with back-off.
    reconnect: child(RECONNECT_STRATEGIES),
  },
  create(settings, { runtime }) {
    const { 'config-ref': config, table, watermarkColumn, idColumn, maxRows, schedule } = settings;
    const timeout = settings.queryTimeout * settings.queryTimeoutUnit;
    const rows: RowSource = {
      database: (flow) => config.database(new MuleEvent(new Run(flow))),
      settings: { table: table.trim(), watermarkColumn, idColumn, maxRows, timeout },
      runtime,
    };
    const source = watermarkColumn === undefined ? wholeTableSource(rows) : new WatermarkSource(rows);
    const transactional = settings.transactionalAction === 'ALWAYS_BEGIN';
    return pollingSource(Object.assign(source, { transactional }), schedule, runtime);
  },
});
