// MuleSoft's JSON logger, a plug-in that many teams use in place of <logger>.
import type { MuleEvent } from '../../engine/event.ts';
import type { Processor } from '../../engine/processor.ts';
import type { Run } from '../../engine/run.ts';
import type { BuildContext } from '../../engine/spec/context.ts';
import {
  defineElement,
  defineRole,
  type ElementSpec,
  refusedElement,
  type Settings,
} from '../../engine/spec/element.ts';
import { child, optional, processors, required, withDefault } from '../../engine/spec/fields.ts';
import { PROCESSOR } from '../../engine/spec/roles.ts';
import {
  dynamic,
  expression,
  flag,
  mapped,
  oneOf,
  ref,
  text,
  textExpression,
} from '../../engine/spec/types.ts';
import { toText, writeNow, writerFor } from '../../formats/index.ts';
import { JSON_TYPE } from '../../values/media-type.ts';
import { ObjectBuilder, objectOf } from '../../values/object.ts';
import type { Value } from '../../values/value.ts';
import { masked, maskPattern } from './masking.ts';

const DEFAULT_CATEGORY = 'org.mule.extension.jsonlogger.JsonLogger';
const DEFAULT_CONTENT =
  '#[import modules::JSONLoggerModule output application/json --- {payload: JSONLoggerModule::stringifyNonJSON(payload)}]';

const list = mapped(text, (names) =>
  names
    .split(',')
    .map((name) => name.trim())
    .filter(Boolean),
);

const CONFIG_FIELDS = {
  applicationName: optional(dynamic(text)),
  applicationVersion: optional(dynamic(text)),
  environment: optional(dynamic(text)),
  prettyPrint: withDefault(flag, 'true'),
  logLocationInfo: withDefault(flag, 'true'),
  parseContentFieldsInJsonOutput: withDefault(flag, 'true'),
  disabledFields: withDefault(list, ''),
  contentFieldsDataMasking: withDefault(
    mapped(list, (paths) => paths.map(maskPattern)),
    '',
  ),
  destination: child(
    refusedElement('json-logger:external-destination', 'Publish to the queue in the flow, or ship the log.'),
  ),
};
type Config = Settings<typeof CONFIG_FIELDS>;

const CONFIG = defineRole<Config>('JSON logger configuration');

const config = defineElement({
  name: 'json-logger:config',
  summary: 'What JSON log entries share, and what they hide.',
  role: CONFIG,
  global: true,
  fields: CONFIG_FIELDS,
  create: (settings) => settings,
});

const ENTRY_FIELDS = {
  priority: withDefault(oneOf(['INFO', 'TRACE', 'DEBUG', 'WARN', 'ERROR']), 'INFO'),
  category: optional(text),
  correlationId: withDefault(dynamic(text), '#[correlationId]'),
};

const firstEntryTimes = new WeakMap<Run, number>();

type Fields = Record<string, Value | undefined>;

/** Yields a function that logs one entry. `fieldsOf` is called only if the entry is wanted. */
function entryWriter(
  shared: Config,
  own: Settings<typeof ENTRY_FIELDS>,
  { runtime, project, site }: BuildContext,
) {
  const log = runtime.logger(own.category || DEFAULT_CATEGORY);
  const writer = writerFor(JSON_TYPE, new Map([['indent', shared.prettyPrint]]));
  const { file: fileName, line } = site.location;
  return async (event: MuleEvent, fieldsOf: () => Promise<Fields> | Fields): Promise<void> => {
    const now = runtime.clock.now();
    if (!firstEntryTimes.has(event.run)) firstEntryTimes.set(event.run, now);
    if (!log.isEnabled(own.priority)) return;
    const place = {
      lineInFile: `${line}`,
      component: site.element,
      fileName,
      rootContainer: site.owner ?? null,
    };
    const fields: Fields = {
      correlationId: await own.correlationId(event),
      ...(await fieldsOf()),
      priority: own.priority,
      elapsed: now - firstEntryTimes.get(event.run)!,
      locationInfo: shared.logLocationInfo ? objectOf(place) : undefined,
      timestamp: new Date(now).toISOString(),
      applicationName:
        (await shared.applicationName?.(event)) ??
        project.property('json.logger.application.name') ??
        project.name,
      applicationVersion:
        (await shared.applicationVersion?.(event)) ?? project.property('json.logger.application.version'),
      environment: await shared.environment?.(event),
    };
    const entry = new ObjectBuilder();
    for (const [name, value] of Object.entries(fields)) {
      if (value !== undefined && !shared.disabledFields.includes(name)) entry.add(name, value);
    }
    log.write(own.priority, toText(writeNow(writer, entry.build())), event.logSubject);
  };
}

const logger: ElementSpec<Processor> = defineElement({
  name: 'json-logger:logger',
  summary: 'Logs a message and some content as one JSON object.',
  role: PROCESSOR,
  fields: {
    'config-ref': required(ref(CONFIG)),
    message: required(textExpression),
    content: withDefault(expression, DEFAULT_CONTENT, { in: 'json-logger:content' }),
    tracePoint: withDefault(dynamic(text), 'START'),
    ...ENTRY_FIELDS,
  },
  create({ 'config-ref': shared, message, content, tracePoint, ...own }, context) {
    const write = entryWriter(shared, own, context);
    const patterns = shared.contentFieldsDataMasking;

    async function contentOf(event: MuleEvent): Promise<Value | undefined> {
      if (shared.disabledFields.includes('content')) return undefined;
      const value = await content.evaluate(event);
      const shown = patterns.length > 0 ? masked(value, patterns) : value;
      return shared.parseContentFieldsInJsonOutput || typeof shown === 'string'
        ? shown
        : toText(writeNow(writerFor(JSON_TYPE), shown));
    }

    return (event) =>
      write(event, async () => ({
        message: toText(await message.run(event)),
        tracePoint: await tracePoint(event),
        content: await contentOf(event),
      }));
  },
});

const loggerScope: ElementSpec<Processor> = defineElement({
  name: 'json-logger:logger-scope',
  summary: 'Logs before and after its processors, with the time that they took.',
  role: PROCESSOR,
  fields: {
    configurationRef: required(ref(CONFIG)),
    scopeTracePoint: withDefault(text, 'OUTBOUND_REQUEST_SCOPE'),
    ...ENTRY_FIELDS,
    body: processors(),
  },
  create({ configurationRef, scopeTracePoint, body, ...own }, context) {
    const write = entryWriter(configurationRef, own, context);
    const { clock } = context.runtime;
    return async (event) => {
      const start = clock.now();
      const mark = (tracePoint: string): Promise<void> =>
        write(event, () => ({ tracePoint, scopeElapsed: clock.now() - start }));
      await mark(`${scopeTracePoint}_BEFORE`);
      try {
        await body(event);
      } catch (error) {
        await mark('EXCEPTION_SCOPE');
        throw error;
      }
      await mark(`${scopeTracePoint}_AFTER`);
    };
  },
});

export const elements: readonly ElementSpec<unknown>[] = [config, logger, loggerScope];
