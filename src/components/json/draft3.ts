// Draft 3, which RAML 0.8 made common, in the words of draft 4.
type Schema = Record<string, unknown>;

const HOLDS_SCHEMAS = ['items', 'additionalItems', 'additionalProperties', 'extends'];
const NAMES_SCHEMAS = ['properties', 'patternProperties', 'definitions', 'dependencies'];

const isSchema = (value: unknown): value is Schema =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

function mapValues(object: Schema, convert: (value: unknown) => unknown): Schema {
  return Object.fromEntries(Object.entries(object).map(([name, value]) => [name, convert(value)]));
}

function schemaOfType(type: unknown): unknown {
  if (isSchema(type)) return fromDraft3(type);
  return type === 'any' ? {} : { type };
}

function anyOf(types: unknown): Schema {
  const choices = [types].flat().map(schemaOfType);
  return choices.length === 1 ? (choices[0] as Schema) : { anyOf: choices };
}

export function fromDraft3(written: unknown): unknown {
  if (Array.isArray(written)) return written.map(fromDraft3);
  if (!isSchema(written)) return written;
  const { required: _, type, disallow, divisibleBy, ...schema } = written;
  if (isSchema(schema.properties)) {
    const properties = Object.entries(schema.properties);
    schema.required = properties.flatMap(([name, field]) =>
      isSchema(field) && field.required === true ? [name] : [],
    );
  }
  for (const keyword of HOLDS_SCHEMAS) if (keyword in schema) schema[keyword] = fromDraft3(schema[keyword]);
  for (const keyword of NAMES_SCHEMAS) {
    const named = schema[keyword];
    if (isSchema(named)) {
      schema[keyword] = mapValues(named, (one) => (typeof one === 'string' ? [one] : fromDraft3(one)));
    }
  }
  if (divisibleBy !== undefined) schema.multipleOf = divisibleBy;
  if (disallow !== undefined) schema.not = anyOf(disallow);
  schema.allOf = [schema.extends ?? [], type === undefined ? [] : anyOf(type)].flat();
  delete schema.extends;
  return schema;
}
