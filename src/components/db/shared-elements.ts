// Fields and parts that Mule 3 and Mule 4 spell alike.
import type { Dynamic } from '../../engine/expression.ts';
import type { ElementSpec } from '../../engine/spec/element.ts';
import { inert, optional, withDefault } from '../../engine/spec/fields.ts';
import { pairElement } from '../../engine/spec/parts.ts';
import { dynamic, integerFrom, mapped, oneOf, text, type ValueType } from '../../engine/spec/types.ts';
import { OPERATION_ACTIONS } from '../../engine/transaction.ts';

export const POOL_SIZE_FIELDS = {
  maxPoolSize: withDefault(integerFrom(1), '5'),
  minPoolSize: withDefault(integerFrom(0), '0'),
  acquireIncrement: inert('Connections are opened as they are needed.'),
  preparedStatementCacheSize: inert('Each connection keeps the statements that it last used.'),
};

export const ROW_FIELDS = {
  fetchSize: inert('Rows always stream, in bounded memory.'),
  maxRows: optional(dynamic(integerFrom(0))),
};

export const transactionalAction = withDefault(oneOf(OPERATION_ACTIONS), 'JOIN_IF_POSSIBLE');

export const jdbcType: ValueType<string> = mapped({ ...text, label: 'JDBC type' }, (name) =>
  name.trim().toUpperCase(),
);

export function propertyElement(name: string): ElementSpec<readonly [key: string, value: Dynamic<string>]> {
  return pairElement(name, dynamic(text), 'A parameter of the connection, as if it were in its JDBC URL.');
}
