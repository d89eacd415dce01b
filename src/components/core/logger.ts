import type { MuleEvent } from '../../engine/event.ts';
import { unquotedText } from '../../engine/expression.ts';
import type { Processor } from '../../engine/processor.ts';
import { defineElement, type ElementSpec } from '../../engine/spec/element.ts';
import { optional, withDefault } from '../../engine/spec/fields.ts';
import { PROCESSOR } from '../../engine/spec/roles.ts';
import { expression, oneOf, text } from '../../engine/spec/types.ts';
import { mediaTypeOf } from '../../formats/index.ts';
import { andThen } from '../../values/maybe-promise.ts';

/** What `log4j2.xml` calls a logger that has no category. */
const LOGGER_CATEGORIES = {
  3: 'org.mule.api.processor.LoggerMessageProcessor',
  4: 'org.mule.runtime.core.internal.processor.LoggerMessageProcessor',
} as const;

export const logger: ElementSpec<Processor> = defineElement({
  name: 'logger',
  summary: 'Logs a message.',
  role: PROCESSOR,
  fields: {
    message: optional(expression),
    level: withDefault(oneOf(['INFO', 'TRACE', 'DEBUG', 'WARN', 'ERROR']), 'INFO'),
    category: optional(text),
  },
  create({ message, level, category }, { runtime, project }) {
    const log = runtime.logger(category || LOGGER_CATEGORIES[project.muleVersion]);
    if (!log.isEnabled(level)) return () => undefined;
    if (!message) return (event) => log.write(level, outline(event), event.logSubject);
    return (event) =>
      andThen(message.run(event), (data) => log.write(level, unquotedText(data), event.logSubject));
  },
});

/** Like Mule, it shows what kind of message there is, and none of its data. */
function outline({ payload, vars }: MuleEvent): string {
  const type = payload === null ? 'null' : mediaTypeOf(payload);
  return `Message { payload: ${type}, variables: [${vars.names.join(', ')}] }`;
}
