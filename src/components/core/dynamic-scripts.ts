import { compileScript } from '../../dataweave/compile.ts';
import type { Bindings } from '../../dataweave/script.ts';
import { scriptHost } from '../../engine/bindings/host-functions.ts';
import { EVENT_NAMES, type MuleEvent } from '../../engine/event.ts';
import { runForText } from '../../engine/expression.ts';
import type { Processor } from '../../engine/processor.ts';
import type { TextContext } from '../../engine/spec/context.ts';
import { ConfigError, defineElement, type ElementSpec } from '../../engine/spec/element.ts';
import { optional, required } from '../../engine/spec/fields.ts';
import { relabel } from '../../engine/spec/output-type.ts';
import { PROCESSOR } from '../../engine/spec/roles.ts';
import { TARGET_FIELDS, withTarget } from '../../engine/spec/target.ts';
import {
  bareExpression,
  mapped,
  mediaType,
  resource,
  text,
  textExpression,
} from '../../engine/spec/types.ts';
import { mediaTypeForFile, toText } from '../../formats/index.ts';
import { decodeText } from '../../values/charset.ts';
import { all, andThen } from '../../values/maybe-promise.ts';
import { DwObject, EMPTY_OBJECT } from '../../values/object.ts';
import { settingPayload } from './setters.ts';

/** A string from JSON keeps its quotes here, since a template of JSON may count on them. */
const templateText = mapped(text, (written, context) => context.template(written, toText));

const templateFile = mapped(text, (path, context: TextContext) => ({
  path,
  compile: (encoding: string | undefined) =>
    templateText.parse(decodeText(Buffer.from(resource.parse(path, context)), encoding), context),
}));

export const parseTemplate: ElementSpec<Processor> = defineElement({
  name: 'parse-template',
  summary: 'Fills in the expressions of a text.',
  role: PROCESSOR,
  fields: {
    content: optional(templateText, { in: 'content' }),
    location: optional(templateFile),
    encoding: optional(text),
    outputEncoding: optional(text),
    outputMimeType: optional(mediaType),
    ...TARGET_FIELDS,
  },
  create(settings) {
    const { content, location, encoding, outputEncoding, outputMimeType } = settings;
    const template = content ?? location?.compile(encoding ?? outputEncoding);
    if (!template || (content && location)) {
      throw new ConfigError('It needs either <content> or a "location"');
    }
    const type = outputMimeType ?? (location && mediaTypeForFile(location.path));
    const fill = settingPayload((event) =>
      andThen(template.run(event), (data) => relabel(toText(data), type, outputEncoding)),
    );
    return withTarget(fill, settings);
  },
});

export const dynamicEvaluate: ElementSpec<Processor> = defineElement({
  name: 'ee:dynamic-evaluate',
  summary: 'Runs a DataWeave script that an expression gives.',
  role: PROCESSOR,
  fields: {
    expression: required(textExpression),
    parameters: optional(bareExpression, { in: 'ee:parameters' }),
    ...TARGET_FIELDS,
  },
  create(settings, { runtime, project }) {
    const host = scriptHost(runtime, project);
    const evaluate = settingPayload((event) =>
      andThen(
        all([runForText(settings.expression, event), settings.parameters?.evaluate(event)]),
        ([source, given]) => {
          const parameters = given instanceof DwObject ? given : EMPTY_OBJECT;
          const names = [...new Set([...EVENT_NAMES, ...parameters.shape.names])];
          return compileScript(`${source}`, { names, host }).run(withParameters(event, parameters));
        },
      ),
    );
    return withTarget(evaluate, settings);
  },
});

function withParameters(event: MuleEvent, parameters: DwObject): Bindings {
  const scope = event.fork();
  scope.binding = (name) => {
    const parameter = parameters.get(name);
    return parameter === undefined ? event.binding(name) : parameter;
  };
  return scope;
}
