import { constant } from '../../engine/expression.ts';
import { MuleError } from '../../engine/mule-error.ts';
import { ConfigError, defineElement, type ElementSpec } from '../../engine/spec/element.ts';
import { child, children, optional, required, withDefault } from '../../engine/spec/fields.ts';
import { defineOperation } from '../../engine/spec/operation.ts';
import { prepared } from '../../engine/spec/prepared.ts';
import { dynamic, oneOf, text } from '../../engine/spec/types.ts';
import { fromJs } from '../../formats/index.ts';
import { compileSchemas, describeViolations } from './schema.ts';
import { INPUT_FIELDS, inputText, XmlErrors } from './shared.ts';

const schemaContent = defineElement({
  name: 'xml-module:schema-content',
  summary: 'A schema that is written in place.',
  fields: { schemaName: required(text), schemaText: required(text, { in: 'xml-module:schema-text' }) },
  create: ({ schemaName, schemaText }) => [schemaName, Buffer.from(schemaText.trim())] as const,
});

const schemaContents = defineElement({
  name: 'xml-module:schema-contents',
  summary: 'Schemas that are written in place.',
  fields: { all: children(schemaContent) },
  create: ({ all }) => new Map(all),
});

const validateSchema = defineOperation({
  name: 'xml-module:validate-schema',
  summary: 'Fails unless the XML follows a schema: XSD 1.0 or RELAX NG.',
  errors: [
    XmlErrors.SCHEMA_NOT_HONOURED,
    XmlErrors.INVALID_INPUT_XML,
    XmlErrors.INVALID_SCHEMA,
    XmlErrors.SCHEMA_NOT_FOUND,
  ],
  fields: {
    ...INPUT_FIELDS,
    schemas: optional(dynamic(text)),
    schemaLanguage: withDefault(oneOf(['W3C', 'RELAXNG']), 'W3C'),
    written: child(schemaContents),
  },
  create({ schemas, written, schemaLanguage, ...input }, { project }) {
    if (!schemas === !written) {
      throw new ConfigError('It needs either "schemas" or <xml-module:schema-contents>');
    }
    const checkFor = prepared(schemas ?? constant([...written!.keys()].join()), (list) =>
      compileSchemas(list, schemaLanguage, (path) => written?.get(path) ?? project.resource(path)),
    );
    return async (event) => {
      const violations = (await checkFor(event))(await inputText(input, event));
      if (violations.length === 0) return undefined;
      throw new MuleError(
        XmlErrors.SCHEMA_NOT_HONOURED,
        `Input XML was not compliant with the schema.\n${describeViolations(violations)}`,
        { errorMessage: { payload: fromJs(violations), attributes: null } },
      );
    };
  },
});

export { prepare } from './schema.ts';

export const elements: readonly ElementSpec<unknown>[] = [validateSchema];
