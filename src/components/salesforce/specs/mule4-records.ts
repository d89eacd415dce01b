// Reading and saving records, in Mule 4's spelling.
import type { MuleEvent } from '../../../engine/event.ts';
import type { Expression } from '../../../engine/expression.ts';
import { ConfigError, type ElementSpec } from '../../../engine/spec/element.ts';
import { optional, required } from '../../../engine/spec/fields.ts';
import { expression } from '../../../engine/spec/types.ts';
import { EMPTY_OBJECT, objectOf } from '../../../values/object.ts';
import { get, type QueryKind, query, queryFirst, retrieve, search } from '../api/read.ts';
import { fieldOf, listOf, mapIn } from '../api/records.ts';
import { SINGLE_RESULT } from '../results.ts';
import { saveAll } from '../writing.ts';
import { input, noteVersion9, operation, resultForm } from './mule4-operation.ts';
import { name } from './names.ts';
import { type Query, queryText } from './query-field.ts';

const parameters = optional(expression, { in: 'salesforce:parameters' });

const QUERY_FIELDS = {
  salesforceQuery: required(queryText, { in: 'salesforce:salesforce-query' }),
  parameters,
};

async function filledIn(text: Query, values: Expression | undefined, event: MuleEvent): Promise<string> {
  return text(event, values && mapIn(await values.run(event), 'parameters'));
}

function queryElement(element: string, kind: QueryKind, summary: string): ElementSpec<unknown> {
  return operation(
    element,
    summary,
    QUERY_FIELDS,
    ({ salesforceQuery, parameters }) =>
      async ({ event, org, options }) =>
        query(org, kind, await filledIn(salesforceQuery, parameters, event), options),
  );
}

const querySingle = operation(
  'query-single',
  'Gives the first row of a SOQL query, or an empty object.',
  QUERY_FIELDS,
  ({ salesforceQuery, parameters }, context) => {
    noteVersion9(context);
    return async ({ event, org, options }) =>
      (await queryFirst(org, await filledIn(salesforceQuery, parameters, event), options)) ?? EMPTY_OBJECT;
  },
);

const searchElement = operation(
  'search',
  'Runs a SOSL search. Each of its searchRecords has a record.',
  { searchString: required(queryText, { in: 'salesforce:search-string' }), parameters },
  ({ searchString, parameters }) =>
    async ({ event, org, options }) => {
      const rows = await search(org, await filledIn(searchString, parameters, event), options);
      return objectOf({ searchRecords: rows.map((record) => objectOf({ record })) });
    },
);

const retrieveElement = operation(
  'retrieve',
  'Gives some fields of the records with some ids. The request is an object with Ids and Fields.',
  { type: required(name), retrieveRequest: input('retrieve-request') },
  ({ type, retrieveRequest }) =>
    async ({ event, org, options }) => {
      const request = mapIn(await retrieveRequest.run(event), 'request');
      const ids = listOf(fieldOf(request, 'Ids'), 'Ids');
      const fields = listOf(fieldOf(request, 'Fields'), 'Fields');
      return retrieve(org, { type: await type(event), ids, fields }, options);
    },
);

const describeObject = operation(
  'describe-sobject',
  "Describes an object's fields and relationships.",
  { type: required(name) },
  ({ type }) =>
    async ({ event, org, options }) =>
      get(org, `${org.rest}/sobjects/${await type(event)}/describe`, options),
);

const describeGlobal = operation(
  'describe-global',
  "Lists the org's objects.",
  {},
  () =>
    ({ org, options }) =>
      get(org, `${org.rest}/sobjects`, options),
);

function saveElements(action: 'create' | 'update'): ElementSpec<unknown>[] {
  const many = operation(
    action,
    `${action === 'create' ? 'Creates' : 'Updates'} records, 200 a call, and gives a result for each.`,
    { type: required(name), records: input('records') },
    ({ type, records }, context) => {
      const form = resultForm(context);
      return async (call) =>
        saveAll(call, { action, type: await type(call.event) }, await records.run(call.event), form());
    },
  );
  const single = operation(
    `${action}-single`,
    `Version 9's ${action} for one record, which gives its result.`,
    { type: required(name), record: input('record', 'object') },
    ({ type, record }, context) => {
      noteVersion9(context);
      return async (call) => {
        const only = mapIn(await record.run(call.event), 'record');
        return saveAll(call, { action, type: await type(call.event) }, only, SINGLE_RESULT);
      };
    },
  );
  return [many, single];
}

const upsert = operation(
  'upsert',
  'Updates the records that an external id finds, and creates the rest.',
  {
    objectType: optional(name),
    type: optional(name),
    externalIdFieldName: required(name),
    records: input('records'),
  },
  ({ objectType, type = objectType, externalIdFieldName, records }, context) => {
    if (!type) throw new ConfigError('<salesforce:upsert> needs "objectType"', { code: 'missing-value' });
    if (!objectType) noteVersion9(context);
    const form = resultForm(context);
    return async (call) => {
      const { event } = call;
      const change = {
        action: 'upsert',
        type: await type(event),
        externalId: await externalIdFieldName(event),
      } as const;
      return saveAll(call, change, await records.run(event), form());
    };
  },
);

const deleteElement = operation(
  'delete',
  'Deletes the records with some ids, and gives a result for each.',
  { ids: input('ids'), deleteIds: optional(expression, { in: 'salesforce:delete-ids' }) },
  ({ ids, deleteIds }, context) => {
    if (deleteIds) noteVersion9(context);
    const form = resultForm(context);
    return async (call) =>
      saveAll(call, { action: 'delete' }, await (deleteIds ?? ids).run(call.event), form());
  },
);

export const recordElements: readonly ElementSpec<unknown>[] = [
  queryElement('query', 'query', 'Gives every row of a SOQL query. Each :name is filled in as a value.'),
  queryElement('query-all', 'queryAll', 'As salesforce:query, with deleted and archived records too.'),
  queryElement('non-paginated-query', 'query', "Version 9's other name for salesforce:query."),
  querySingle,
  searchElement,
  retrieveElement,
  describeObject,
  describeGlobal,
  ...saveElements('create'),
  ...saveElements('update'),
  upsert,
  deleteElement,
];
