import { ConfigError, type ElementSpec, inertElement } from '../../engine/spec/element.ts';
import { optional, refused, withDefault } from '../../engine/spec/fields.ts';
import { defineOperation } from '../../engine/spec/operation.ts';
import { prepared } from '../../engine/spec/prepared.ts';
import { dynamic, expression, flag, text } from '../../engine/spec/types.ts';
import { compileSchema, JsonErrors } from './schema.ts';
import { requireValid, SCHEMA_FIELDS } from './validation.ts';

const validateSchema = defineOperation({
  name: 'json:validate-schema',
  summary: 'Fails unless the JSON follows a schema, of any draft from 3 to 2020-12.',
  errors: [
    JsonErrors.SCHEMA_NOT_HONOURED,
    JsonErrors.INVALID_INPUT_JSON,
    JsonErrors.INVALID_SCHEMA,
    JsonErrors.SCHEMA_NOT_FOUND,
  ],
  fields: {
    schema: optional(dynamic(text)),
    contents: optional(dynamic(text), { in: 'json:contents' }),
    content: withDefault(expression, '#[payload]', { in: 'json:content' }),
    allowDuplicateKeys: withDefault(flag, 'true'),
    allowArbitraryPrecision: refused(
      'Numbers are compared as doubles. Check exact limits in DataWeave.',
      'false',
    ),
    ...SCHEMA_FIELDS,
  },
  create({ schema, contents, content, allowDuplicateKeys, redirects = new Map() }, { project }) {
    if (!schema === !contents) throw new ConfigError('It needs either "schema" or "contents"');
    const checkFor = schema
      ? prepared(schema, (location) => compileSchema(location, { project, redirects }))
      : prepared(contents!, (written) => compileSchema('contents', { project, redirects, written }));
    return async (event) => {
      requireValid(await content.run(event), await checkFor(event), allowDuplicateKeys);
      return undefined;
    };
  },
});

export const elements: readonly ElementSpec<unknown>[] = [
  validateSchema,
  inertElement('json:config', 'It has no settings.'),
];
