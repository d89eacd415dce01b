import type { Dynamic } from '../../../engine/expression.ts';
import { dynamic, mapped, text, type ValueType } from '../../../engine/spec/types.ts';
import { apiName } from '../api/schema.ts';

/** Of an object or a field. */
export const fixedName: ValueType<string> = mapped(
  { ...text, label: 'API name', standIn: 'Account' },
  apiName,
);
export const name: ValueType<Dynamic<string>> = dynamic(fixedName);
