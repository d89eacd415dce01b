import { constant } from '../../engine/expression.ts';
import { MuleError } from '../../engine/mule-error.ts';
import type { ElementSpec } from '../../engine/spec/element.ts';
import { inert, refused, required } from '../../engine/spec/fields.ts';
import { defineFilter } from '../../engine/spec/filter.ts';
import { prepared } from '../../engine/spec/prepared.ts';
import { text } from '../../engine/spec/types.ts';
import { xmlTextOf } from '../../formats/xml/dom.ts';
import { NO_JVM } from '../../mel/emit/names.ts';
import { compileSchemas, describeViolations } from './schema.ts';

const schemaFilter = defineFilter({
  name: 'mulexml:schema-validation-filter',
  summary: 'Accepts a payload that follows an XSD 1.0 schema, and logs why it turns one down.',
  fields: {
    schemaLocations: required(text),
    schemaLanguage: refused('Only XML Schema is read.', 'http://www.w3.org/2001/XMLSchema'),
    returnResult: inert('The payload stays as it is, and XPath and DataWeave read it as they would a DOM.'),
    'resourceResolver-ref': refused(NO_JVM),
    'errorHandler-ref': refused(NO_JVM),
  },
  create({ schemaLocations }, { project, runtime }) {
    const check = prepared(constant(schemaLocations), (list) =>
      compileSchemas(list, 'W3C', (path) => project.resource(path)),
    ).constant!;

    function faultsOf(xml: string): string {
      try {
        return describeViolations(check(xml));
      } catch (error) {
        if (error instanceof MuleError) return error.message;
        throw error;
      }
    }

    return ({ payload, run }) => {
      const faults = faultsOf(xmlTextOf(payload));
      if (faults) runtime.log.info(`A message does not follow ${schemaLocations}. ${faults}`, run);
      return faults === '';
    };
  },
});

export { prepare } from './schema.ts';

export const elements: readonly ElementSpec<unknown>[] = [schemaFilter];
