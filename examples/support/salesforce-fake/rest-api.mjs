// The REST API: queries, descriptions and collections of records.
import { describe } from './objects.mjs';
import { notFound, parseJson, Refusal } from './wire.mjs';

const MAX_RECORDS = 200;
const MAX_RETRIEVED = 2000;
const ROLLED_BACK = {
  statusCode: 'ALL_OR_NONE_OPERATION_ROLLED_BACK',
  message: 'Record rolled back because not all records were valid and the request was using AllOrNone header',
  fields: [],
};

/** Each route is a method, a pattern for the path below the API's root, and what answers. */
export function restRoutes(data, queries) {
  function query({ url, headers, root }, kind) {
    const asked = Number(/batchSize=(\d+)/.exec(headers['sforce-query-options'])?.[1] ?? 2000);
    if (asked < 200 || asked > 2000)
      throw new Refusal(400, 'INVALID_BATCH_SIZE', 'batchSize must be from 200 to 2000');
    return {
      json: queries.run(url.searchParams.get('q'), {
        root,
        includeDeleted: kind === 'queryAll',
        pageSize: asked,
      }),
    };
  }

  function saveAll(action, entries, allOrNone, externalId) {
    if (entries.length > MAX_RECORDS)
      throw new Refusal(
        400,
        'EXCEEDED_ID_LIMIT',
        'record limit reached. cannot submit more than 200 records into this call',
      );
    const plan = ([object, values]) => data.plan(action, object, values, externalId);
    const trial = allOrNone ? entries.map((entry) => plan(entry).result) : [];
    const results = trial.some(({ success }) => !success)
      ? trial.map((result) => (result.success ? { success: false, errors: [ROLLED_BACK] } : result))
      : entries.map((entry) => {
          const { result, commit } = plan(entry);
          commit();
          return result;
        });
    return {
      json: results.map(({ created, ...result }) => (action === 'upsert' ? { ...result, created } : result)),
    };
  }

  function save(action, { text }, externalId) {
    const { records, allOrNone } = parseJson(text);
    const entries = records.map((record) => {
      const object = data.object(record.attributes?.type);
      return [object, data.parse(object, record)];
    });
    return saveAll(action, entries, allOrNone, externalId);
  }

  function remove({ url: { searchParams } }) {
    const entries = searchParams
      .get('ids')
      .split(',')
      .map((Id) => [undefined, { Id }]);
    return saveAll('delete', entries, searchParams.get('allOrNone') === 'true');
  }

  function retrieve({ text, root }, name) {
    const { ids, fields } = parseJson(text);
    if (ids.length > MAX_RETRIEVED) throw new Refusal(400, 'EXCEEDED_ID_LIMIT', 'too many ids');
    const object = data.object(name);
    const show = queries.projection(
      object,
      [...new Set([...fields, 'Id'])].map((field) => ({ field })),
      root,
    );
    return {
      json: ids
        .map((id) => object.records.get(id))
        .map((record) => (record?.IsDeleted === false ? show(record) : null)),
    };
  }

  function file(_, name, id, field) {
    const content = data.object(name).records.get(id)?.[field];
    if (!content) throw notFound();
    return { type: 'application/octetstream', body: Buffer.from(content, 'base64') };
  }

  function composite(request) {
    const compositeResponse = parseJson(request.text).compositeRequest.map(({ method, url, referenceId }) => {
      const { status = 200, json } = request.forward(method, url);
      return { body: json, httpStatusCode: status, referenceId };
    });
    return { json: { compositeResponse } };
  }

  function known(name) {
    if (!data.objects.some((object) => object.name.toLowerCase() === name.toLowerCase())) throw notFound();
    return data.object(name);
  }

  return [
    ['GET', /^\/(query|queryAll)\/?$/, query],
    ['GET', /^\/query\/([\w-]+)$/, (_, locator) => ({ json: queries.next(locator) })],
    ['GET', /^\/search\/?$/, ({ url, root }) => ({ json: queries.search(url.searchParams.get('q'), root) })],
    ['GET', /^\/sobjects\/?$/, () => ({ json: { sobjects: data.objects.map(({ name }) => ({ name })) } })],
    ['GET', /^\/sobjects\/(\w+)\/describe$/, (_, name) => ({ json: describe(known(name)) })],
    ['GET', /^\/sobjects\/(\w+)\/(\w+)\/(\w+)$/, file],
    ['POST', /^\/composite$/, composite],
    ['POST', /^\/composite\/sobjects$/, (request) => save('insert', request)],
    ['PATCH', /^\/composite\/sobjects$/, (request) => save('update', request)],
    ['DELETE', /^\/composite\/sobjects$/, remove],
    ['POST', /^\/composite\/sobjects\/(\w+)$/, retrieve],
    [
      'PATCH',
      /^\/composite\/sobjects\/\w+\/(?!id$)(\w+)$/i,
      (request, field) => save('upsert', request, field),
    ],
  ];
}
