import type { Dynamic } from '../../engine/expression.ts';
import { ConfigError, defineElement, type ElementSpec } from '../../engine/spec/element.ts';
import { required } from '../../engine/spec/fields.ts';
import { dynamic, mapped, text, type ValueType } from '../../engine/spec/types.ts';
import { andThen } from '../../values/maybe-promise.ts';

type StatusTest = (status: number) => boolean;

const statusList: ValueType<StatusTest> = {
  ...mapped(text, (list) => {
    const ranges = list.split(',').map((part) => {
      const [, from, to = from] = /^\s*(\d+)\s*(?:\.\.\s*(\d+)\s*)?$/.exec(part) ?? [];
      if (from === undefined) {
        throw new ConfigError(`"${list}" is not a list of status codes such as 200,400..404`);
      }
      return { from: Number(from), to: Number(to) };
    });
    return (status: number) => ranges.some(({ from, to }) => from <= status && status <= to);
  }),
  standIn: '200',
};

function validator(name: string, summary: string, listsSuccesses: boolean): ElementSpec<Dynamic<StatusTest>> {
  return defineElement({
    name,
    summary,
    fields: { values: required(dynamic(statusList)) },
    create:
      ({ values }): Dynamic<StatusTest> =>
      (event) =>
        andThen(values(event), (isListed) => (status) => isListed(status) === listsSuccesses),
  });
}

export const STATUS_VALIDATORS: readonly ElementSpec<Dynamic<StatusTest>>[] = [
  validator('http:success-status-code-validator', 'The statuses that count as success.', true),
  validator('http:failure-status-code-validator', 'The statuses that count as failure.', false),
];
