// What every Mule 4 database operation has: a configuration, SQL, parameters and a timeout.
import type { MuleEvent } from '../../engine/event.ts';
import type { Dynamic } from '../../engine/expression.ts';
import type { BuildContext } from '../../engine/spec/context.ts';
import { defineElement, type ElementSpec, inertElement, type Settings } from '../../engine/spec/element.ts';
import { child, optional, required, withDefault } from '../../engine/spec/fields.ts';
import { type Operation, using } from '../../engine/spec/operation.ts';
import { listElement } from '../../engine/spec/parts.ts';
import {
  dynamic,
  expression,
  integerFrom,
  ref,
  text,
  timeUnit,
  type ValueType,
} from '../../engine/spec/types.ts';
import { all, andThen } from '../../values/maybe-promise.ts';
import type { Value } from '../../values/value.ts';
import type { Request } from './actions.ts';
import { DATABASE } from './connection/config.ts';
import { warnOfSqlFromText } from './hazards.ts';
import { parameterObject } from './parameters.ts';
import { jdbcType, ROW_FIELDS, transactionalAction } from './shared-elements.ts';

interface WithSource<T> {
  readonly source: string;
  readonly compiled: T;
}

/** Keeps the text too, to be searched for hazards. */
export function withSource<T>(type: ValueType<T>): ValueType<WithSource<T>> {
  return { ...type, parse: (source, context) => ({ source, compiled: type.parse(source.trim(), context) }) };
}

export const sqlSource = withSource(dynamic({ ...text, label: 'SQL' }));

export function typedParameter(
  name: string,
  summary: string,
): ElementSpec<readonly [key: string, type: string]> {
  return defineElement({
    name,
    summary,
    fields: { key: required(text), type: optional(jdbcType), customType: optional(jdbcType) },
    create: ({ key, type, customType }) => [key, type ?? customType ?? 'OTHER'] as const,
  });
}

export const BASE_FIELDS = {
  'config-ref': required(ref(DATABASE)),
  transactionalAction,
  queryTimeout: withDefault(dynamic(integerFrom(0)), '0'),
  queryTimeoutUnit: withDefault(dynamic(timeUnit), 'SECONDS'),
  ...ROW_FIELDS,
  sql: required(sqlSource, { in: 'db:sql' }),
};

export const parameterTypes = child(
  listElement(
    'db:parameter-types',
    typedParameter('db:parameter-type', 'The type that a parameter is converted to.'),
  ),
);

export const STATEMENT_FIELDS = {
  ...BASE_FIELDS,
  parameterTypes,
  inputParameters: optional(withSource(expression), { in: 'db:input-parameters' }),
};

export const QUERY_FIELDS = {
  ...STATEMENT_FIELDS,
  streaming: child(
    ['repeatable-file-store-iterable', 'repeatable-in-memory-iterable', 'non-repeatable-iterable'].map(
      (name) => inertElement(name, 'Rows can always be read again, and spill to a file.'),
    ),
  ),
};

type AnySettings = Omit<Settings<typeof BASE_FIELDS>, 'sql'> & Partial<Settings<typeof STATEMENT_FIELDS>>;

export function operation(
  settings: AnySettings,
  context: BuildContext,
  sql: Dynamic<string>,
  act: (request: Request, event: MuleEvent) => Promise<Value>,
): Operation {
  const { 'config-ref': config, inputParameters, queryTimeout, queryTimeoutUnit } = settings;
  if (settings.sql && sql.constant === undefined) {
    const remedy = 'Write :name in the SQL, and give the value in <db:input-parameters>';
    warnOfSqlFromText(settings.sql.source.slice(settings.sql.source.indexOf('#[')), remedy, context);
  }
  const types = new Map(settings.parameterTypes);
  const action = settings.transactionalAction;
  const run: Operation = (event) => {
    const inputs = [
      config.database(event),
      sql(event),
      queryTimeout(event),
      queryTimeoutUnit(event),
    ] as const;
    return andThen(all([...inputs, inputParameters?.compiled.evaluate(event) ?? null]), async (given) => {
      const [database, sql, timeout, unit, parameters] = given;
      const use = { transaction: event.transaction, action, timeout: timeout * unit };
      const request = { database, use, sql, types, parameters: parameterObject(parameters) };
      return { payload: await act(request, event), attributes: null };
    });
  };
  return using(config, run);
}
