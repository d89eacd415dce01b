// What every Mule 4 Salesforce operation has.
import type { MuleEvent } from '../../../engine/event.ts';
import type { Expression } from '../../../engine/expression.ts';
import type { Processor } from '../../../engine/processor.ts';
import { connectorVersion } from '../../../engine/spec/connector-version.ts';
import type { BuildContext } from '../../../engine/spec/context.ts';
import {
  defineElement,
  type ElementSpec,
  type Field,
  type Fields,
  type Settings,
} from '../../../engine/spec/element.ts';
import { child, children, optional, required, withDefault } from '../../../engine/spec/fields.ts';
import { defineOperation, using } from '../../../engine/spec/operation.ts';
import { expression, integerFrom, mapped, ref, text, timeUnit } from '../../../engine/spec/types.ts';
import { objectOf } from '../../../values/object.ts';
import type { Value } from '../../../values/value.ts';
import { type CallOptions, merged, optionsOfHeaders, supportedHeader } from '../api/call-options.ts';
import { mapIn } from '../api/records.ts';
import { ALL_SALESFORCE_ERRORS } from '../errors.ts';
import { BULK_OPERATION_RESULT, RESULT_LIST, type ResultForm } from '../results.ts';
import type { Invocation } from '../writing.ts';
import { SALESFORCE } from './connection.ts';

const headerName = mapped({ ...text, standIn: 'CallOptions' }, supportedHeader);

const header = defineElement({
  name: 'salesforce:header',
  summary: 'One SOAP header, such as AllOrNoneHeader, with its fields as an object.',
  fields: { key: required(headerName), value: required(expression) },
  create:
    ({ key, value }) =>
    async (event: MuleEvent): Promise<Value> =>
      objectOf({ [key]: await value.evaluate(event) }),
});

const headers = defineElement({
  name: 'salesforce:headers',
  summary: 'SOAP headers, one by one or as an object.',
  fields: { all: optional(expression, { in: '#text' }), each: children(header) },
  create: ({ all, each }) => (all ? [(event: MuleEvent) => all.evaluate(event), ...each] : each),
});

export const TIMEOUT_FIELDS = {
  readTimeout: optional(integerFrom(0)),
  readTimeoutUnit: withDefault(timeUnit, 'SECONDS'),
};

export function timeoutOf({ readTimeout, readTimeoutUnit }: Settings<typeof TIMEOUT_FIELDS>): CallOptions {
  return { timeout: readTimeout === undefined ? undefined : readTimeout * readTimeoutUnit };
}

const COMMON_FIELDS = {
  'config-ref': required(ref(SALESFORCE)),
  ...TIMEOUT_FIELDS,
  headers: optional(expression),
  headerList: child(headers),
};

export function operation<F extends Fields>(
  name: string,
  summary: string,
  fields: F,
  create: (settings: Settings<F>, context: BuildContext) => (invocation: Invocation) => Promise<Value>,
): ElementSpec<Processor> {
  return defineOperation<Fields>({
    name: `salesforce:${name}`,
    summary,
    errors: ALL_SALESFORCE_ERRORS,
    fields: { ...COMMON_FIELDS, ...fields },
    create(settings, context) {
      const common = settings as Settings<typeof COMMON_FIELDS>;
      const { 'config-ref': config, headers, headerList = [] } = common;
      const sources = headers ? [(event: MuleEvent) => headers.evaluate(event), ...headerList] : headerList;
      const perform = create(settings as Settings<F>, context);
      async function run(event: MuleEvent) {
        let options = timeoutOf(common);
        for (const source of sources) {
          options = merged(options, ...optionsOfHeaders(mapIn(await source(event), 'headers')));
        }
        return { payload: await perform({ event, org: await config.org(event), options }), attributes: null };
      }
      return using(config, run);
    },
  });
}

/** What an operation works on: the payload, or a child that the connector's versions name differently. */
export function input(...names: [string, ...string[]]): Field<Expression> {
  const first = withDefault(expression, '#[payload]', { in: `salesforce:${names[0]}` });
  return {
    description: first.description,
    read(reader, key) {
      const others = names
        .slice(1)
        .map((name) => optional(expression, { in: `salesforce:${name}` }).read(reader, name));
      const usual = first.read(reader, key);
      return others.find((other) => other !== undefined) ?? usual;
    },
  };
}

/** Where the POM does not give the connector's version, an element that version 10 dropped gives it away. */
class Spelling {
  isOlder = false;
}

export function noteVersion9({ runtime }: BuildContext): void {
  runtime.service(Spelling).isOlder = true;
}

/** To be called once the whole app has been read. */
export function resultForm({ project, runtime }: BuildContext): () => ResultForm {
  const version = connectorVersion(project, 'salesforce');
  const spelling = runtime.service(Spelling);
  return () =>
    (version === undefined ? spelling.isOlder : version < 10) ? RESULT_LIST : BULK_OPERATION_RESULT;
}
