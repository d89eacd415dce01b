import type { Processor } from '../../engine/processor.ts';
import { defineElement, type ElementSpec } from '../../engine/spec/element.ts';
import { required } from '../../engine/spec/fields.ts';
import { prepared } from '../../engine/spec/prepared.ts';
import { PROCESSOR } from '../../engine/spec/roles.ts';
import { dynamic, text } from '../../engine/spec/types.ts';
import { andThen } from '../../values/maybe-promise.ts';
import { compileSchema } from './schema.ts';
import { requireValid, SCHEMA_FIELDS } from './validation.ts';

const validateSchema: ElementSpec<Processor> = defineElement({
  name: 'json:validate-schema',
  summary: 'Fails unless the payload follows a JSON schema, of any draft from 3 to 2020-12.',
  role: PROCESSOR,
  fields: { schemaLocation: required(dynamic(text)), ...SCHEMA_FIELDS },
  create({ schemaLocation, redirects = new Map() }, { project }) {
    const checkFor = prepared(schemaLocation, (location) => compileSchema(location, { project, redirects }));
    return (event) => andThen(checkFor(event), (check) => requireValid(event.payload, check));
  },
});

export const elements: readonly ElementSpec<unknown>[] = [validateSchema];
