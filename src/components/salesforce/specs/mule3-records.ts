// Reading and saving records, in Mule 3's spelling.
import type { ElementSpec } from '../../../engine/spec/element.ts';
import { required, requiredChild, withDefault } from '../../../engine/spec/fields.ts';
import { integerFrom } from '../../../engine/spec/types.ts';
import type { Value } from '../../../values/value.ts';
import { merged, pageSize } from '../api/call-options.ts';
import { get, type QueryKind, query, queryFirst, retrieve, search } from '../api/read.ts';
import { listOf, objectIn } from '../api/records.ts';
import type { Change } from '../api/save.ts';
import { RESULT_LIST, SINGLE_RESULT, WRAPPED_LIST } from '../results.ts';
import { type Invocation, saveAll } from '../writing.ts';
import { type Argument, argument, item, list, OBJECT, OBJECTS, operation } from './mule3-operation.ts';
import { name } from './names.ts';
import { queryText } from './query-field.ts';

const QUERY_FIELDS = { query: required(queryText) };
const IDS = list('sfdc:ids', item('sfdc:id'));

function queryElement(element: string, kind: QueryKind, summary: string): ElementSpec<unknown> {
  const fields = { ...QUERY_FIELDS, fetchSize: withDefault(integerFrom(0), '2000') };
  return operation(element, summary, fields, async (settings, { event, org, options }) =>
    query(org, kind, await settings.query(event), merged(pageSize(settings.fetchSize), options)),
  );
}

async function saveList(call: Invocation, change: Change, items: Argument): Promise<Value> {
  return saveAll(call, change, await items(call.event), call.event.batch?.group ? WRAPPED_LIST : RESULT_LIST);
}

function saveElements(action: 'create' | 'update'): ElementSpec<unknown>[] {
  const verb = action === 'create' ? 'Creates' : 'Updates';
  return [
    operation(
      action,
      `${verb} records, 200 a call, and gives a list of results.`,
      { type: required(name), objects: argument(OBJECTS) },
      async ({ type, objects }, call) => saveList(call, { action, type: await type(call.event) }, objects),
    ),
    operation(
      `${action}-single`,
      `${verb} one record, and gives its result.`,
      { type: required(name), object: argument(OBJECT) },
      async ({ type, object }, call) =>
        saveAll(
          call,
          { action, type: await type(call.event) },
          objectIn(await object(call.event)),
          SINGLE_RESULT,
        ),
    ),
  ];
}

export const recordElements: readonly ElementSpec<unknown>[] = [
  queryElement('query', 'query', 'Gives every row of a SOQL query. Each #[…] is filled in as a value.'),
  queryElement('query-all', 'queryAll', 'As sfdc:query, with deleted and archived records too.'),
  queryElement('non-paginated-query', 'query', 'Another name for sfdc:query.'),
  operation(
    'query-single',
    'Gives the first row of a SOQL query, or null.',
    QUERY_FIELDS,
    async (settings, call) => queryFirst(call.org, await settings.query(call.event), call.options),
  ),
  operation('search', 'Gives the records that a SOSL search finds.', QUERY_FIELDS, async (settings, call) =>
    search(call.org, await settings.query(call.event), call.options),
  ),
  operation(
    'retrieve',
    'Gives some fields of the records with some ids.',
    {
      type: required(name),
      ids: argument(IDS),
      fields: requiredChild(list('sfdc:fields', item('sfdc:field'))),
    },
    async (settings, { event, org, options }) => {
      const ids = listOf(await settings.ids(event), 'ids');
      const fields = listOf(await settings.fields(event), 'fields');
      return retrieve(org, { type: await settings.type(event), ids, fields }, options);
    },
  ),
  operation(
    'describe-sobject',
    "Describes an object's fields and relationships.",
    { type: required(name) },
    async ({ type }, { event, org, options }) =>
      get(org, `${org.rest}/sobjects/${await type(event)}/describe`, options),
  ),
  operation('describe-global', "Lists the org's objects.", {}, (_, { org, options }) =>
    get(org, `${org.rest}/sobjects`, options),
  ),
  ...saveElements('create'),
  ...saveElements('update'),
  operation(
    'upsert',
    'Updates the records that an external id finds, and creates the rest.',
    { type: required(name), externalIdFieldName: required(name), objects: argument(OBJECTS) },
    async ({ type, externalIdFieldName, objects }, call) => {
      const externalId = await externalIdFieldName(call.event);
      return saveList(call, { action: 'upsert', type: await type(call.event), externalId }, objects);
    },
  ),
  operation('delete', 'Deletes the records with some ids.', { ids: argument(IDS) }, ({ ids }, call) =>
    saveList(call, { action: 'delete' }, ids),
  ),
];
