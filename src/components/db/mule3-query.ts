// The three ways in which Mule 3 writes a query, and its parameters.
import type { MuleEvent } from '../../engine/event.ts';
import { constant, type Dynamic, type Expression } from '../../engine/expression.ts';
import type { TextContext } from '../../engine/spec/context.ts';
import {
  ConfigError,
  defineElement,
  defineRole,
  type Role,
  type Settings,
} from '../../engine/spec/element.ts';
import { child, children, optional, required } from '../../engine/spec/fields.ts';
import { dynamic, expression, mapped, ref, resource, text, type ValueType } from '../../engine/spec/types.ts';
import { readData } from '../../formats/index.ts';
import { kindOf } from '../../formats/scalar-text.ts';
import { DataError } from '../../values/data-error.ts';
import { all, andThen, type MaybePromise } from '../../values/maybe-promise.ts';
import { DwObject } from '../../values/object.ts';
import { cursorOf, isArray } from '../../values/sequence.ts';
import { Shape } from '../../values/shape.ts';
import { SpoolBuilder } from '../../values/spool.ts';
import { untag } from '../../values/tagged.ts';
import type { Data, DwArray } from '../../values/value.ts';
import type { Outputs } from './actions.ts';
import { warnOfMarkFromClock, warnOfSqlFromText } from './hazards.ts';
import { bindable, type ParameterTypes } from './parameters.ts';
import { jdbcType } from './shared-elements.ts';
import { type Token, tokenize } from './sql/tokens.ts';

interface Parameter {
  readonly name: string;
  readonly direction: 'in' | 'out' | 'inOut';
  readonly value?: Pick<Expression, 'run'> | undefined;
  readonly type?: string | undefined;
}

export interface Query {
  readonly sql: Dynamic<string>;
  /** A later one with the same name overrides an earlier. */
  readonly parameters: readonly Parameter[];
}

/** A query, ready to be given events. */
export interface PreparedQuery {
  readonly sql: Dynamic<string>;
  readonly types: ParameterTypes;
  readonly outputs: Outputs;
  parameters(event: MuleEvent): MaybePromise<DwObject>;
}

const TEMPLATE_QUERY: Role<Query> = defineRole('template query');

/** The old `jdbc:` transport declares a procedure's parameter as `#[name;type;direction]`. */
const DECLARED_PARAMETER = /^#\[([^;]+);(\w+);(in|out|inout)\]$/i;
const TRANSPORT_TYPES: Readonly<Record<string, string>> = {
  INT: 'INTEGER',
  STRING: 'VARCHAR',
  RESULTSET: 'REF_CURSOR',
};

/** Each `#[…]` becomes a parameter. Its value is bound, and never becomes part of the SQL. */
export const parameterizedSql: ValueType<Query> = {
  label: 'SQL',
  parse(source, context) {
    const parameters: Parameter[] = [];
    const textOf = ({ kind, text }: Token): string => {
      if (kind === 'quoted' && text.includes('#[')) {
        context.warn(
          'no-effect',
          `The expression in ${text} is in quotes, so it is not worked out: remove them`,
        );
      }
      if (kind !== 'expression') return text;
      parameters.push(inlineParameter(text, `expression${parameters.length + 1}`, context));
      return ` :${parameters.at(-1)!.name} `;
    };
    // A template may serve any database, so of MySQL's own escapes only the unmistakable are taken as such.
    const syntax = { mysqlStyle: /\w\\'\w/.test(source), dollarQuotes: true };
    warnOfMarkFromClock(source, '', context);
    return { sql: constant(tokenize(source, syntax, true).map(textOf).join('')), parameters };
  },
};

function inlineParameter(source: string, name: string, context: TextContext): Parameter {
  const [, declaredName, declaredType = '', direction = ''] = DECLARED_PARAMETER.exec(source) ?? [];
  if (declaredName === undefined) return { name, direction: 'in', value: context.template(source) };
  const type = TRANSPORT_TYPES[declaredType.toUpperCase()] ?? declaredType.toUpperCase();
  if (direction.toLowerCase() === 'out') return { name: declaredName, direction: 'out', type };
  const value = context.template(`#[${declaredName}]`);
  return direction.toLowerCase() === 'in'
    ? { name, direction: 'in', type, value }
    : { name: declaredName, direction: 'inOut', type, value };
}

export const dynamicSql: ValueType<Dynamic<string>> = {
  label: 'SQL, into which expressions are pasted',
  parse(source, context) {
    const remedy = 'Use <db:parameterized-query>, which binds each #[…]';
    if (source.includes('#[')) warnOfSqlFromText(source.slice(source.indexOf('#[')), remedy, context);
    return dynamic(text).parse(source, context);
  },
};

const parameterizedQuery = defineElement({
  name: 'db:parameterized-query',
  summary: 'SQL in which each `#[…]` and `:name` is bound as a value.',
  fields: {
    sql: optional(parameterizedSql, { in: '#text' }),
    file: optional(
      mapped(resource, (bytes, context) => parameterizedSql.parse(new TextDecoder().decode(bytes), context)),
    ),
  },
  create({ sql, file }): Query {
    if (file ?? sql) return (file ?? sql)!;
    throw new ConfigError('<db:parameterized-query> needs some SQL, or a "file"', { code: 'missing-value' });
  },
});

const dynamicQuery = defineElement({
  name: 'db:dynamic-query',
  summary: 'SQL into which the result of each `#[…]` is pasted as text.',
  fields: { sql: required(dynamicSql, { in: '#text' }) },
  create: ({ sql }): Query => ({ sql, parameters: [] }),
});

const templateQueryRef = defineElement({
  name: 'db:template-query-ref',
  summary: 'The SQL and default parameters of a template query.',
  fields: { name: required(ref(TEMPLATE_QUERY)) },
  create: ({ name }) => name,
});

const NULL_VALUE = { run: (): Data => null };
const parameterValue = optional(
  mapped(expression, (value) => (/^null$/i.test(value.literal ?? '') ? NULL_VALUE : value)),
);

const parameterElements = (['in', 'out', 'inOut'] as const).map((direction) =>
  defineElement({
    name: `db:${direction.toLowerCase()}-param`,
    summary: `An ${direction.toUpperCase()} parameter, which the SQL names as \`:name\`.`,
    fields: {
      name: required(text),
      value: parameterValue,
      defaultValue: parameterValue,
      type: optional(jdbcType),
    },
    create: ({ name, value, defaultValue, type }): Parameter => ({
      name,
      direction,
      type,
      value: value ?? defaultValue,
    }),
  }),
);

export const QUERY_FIELDS = {
  query: child([parameterizedQuery, dynamicQuery, templateQueryRef]),
  parameters: children(parameterElements),
};

export function queryOf({ query, parameters }: Settings<typeof QUERY_FIELDS>): Query {
  if (query) return { sql: query.sql, parameters: [...query.parameters, ...parameters] };
  const message =
    'The query is missing: add <db:parameterized-query>, <db:dynamic-query> or <db:template-query-ref>';
  throw new ConfigError(message, { code: 'missing-value' });
}

export const templateQuery = defineElement({
  name: 'db:template-query',
  summary: 'SQL with default parameters, for operations to refer to.',
  role: TEMPLATE_QUERY,
  global: true,
  fields: QUERY_FIELDS,
  create: queryOf,
});

export function prepare({ sql, parameters }: Query): PreparedQuery {
  const latest = [...new Map(parameters.map((parameter) => [parameter.name, parameter])).values()];
  const inputs = latest.filter(({ direction }) => direction !== 'out');
  const shape = Shape.of(inputs.map(({ name }) => name));
  const named = (wanted: Parameter['direction']): string[] =>
    latest.filter(({ direction }) => direction === wanted).map(({ name }) => name);
  return {
    sql,
    types: new Map(parameters.flatMap(({ name, type }) => (type ? [[name, type] as const] : []))),
    outputs: { out: named('out'), inOut: named('inOut') },
    parameters: (event) =>
      andThen(
        all(inputs.map(({ value = NULL_VALUE }) => value.run(event))),
        (data) => new DwObject(shape, data.map(bindable)),
      ),
  };
}

/** The parameters of each item of the payload, each worked out as if that item were the payload. */
export async function parametersOfEach(query: PreparedQuery, event: MuleEvent): Promise<DwArray> {
  const items = untag(readData(event.payload));
  if (!isArray(items)) {
    throw new DataError(`In bulk mode the payload must be a collection, not ${kindOf(items)}`);
  }
  const spool = new SpoolBuilder();
  const inner = event.fork();
  const cursor = cursorOf(items);
  for (let item = cursor.next(); item !== undefined; item = cursor.next()) {
    inner.payload = item;
    const parameters = query.parameters(inner);
    spool.add(parameters instanceof Promise ? await parameters : parameters);
  }
  return spool.build();
}
