// Both Bulk APIs. Work is queued, and done a little later.
import { parse as parseCsv } from 'csv-parse/sync';
import { notFound, parseJson, Refusal } from './wire.mjs';

const DELAY_MS = 50;
const MAX_BATCH_RECORDS = 10_000;
const OPERATIONS = ['insert', 'update', 'upsert', 'delete', 'hardDelete'];
const DELIMITERS = { COMMA: ',', TAB: '\t', SEMICOLON: ';', PIPE: '|', CARET: '^', BACKQUOTE: '`' };

function openJob(data, text, more) {
  const job = { id: data.newId('750'), state: 'Open', ...more, ...parseJson(text) };
  data.object(job.object);
  if (!OPERATIONS.includes(job.operation))
    throw new Refusal(400, 'InvalidJob', `Invalid operation: ${job.operation}`);
  if (job.operation === 'upsert' && !job.externalIdFieldName)
    throw new Refusal(400, 'InvalidJob', `External ID was blank for ${job.object}`);
  return job;
}

/** An unknown field throws, and fails the whole batch. A bad value fails only its record. */
function saveOne(data, job, record) {
  const object = data.object(job.object);
  try {
    const { result, commit } = data.plan(
      job.operation,
      object,
      data.parse(object, record),
      job.externalIdFieldName,
    );
    commit();
    return { ...result, id: result.id ?? null };
  } catch (error) {
    if (error.code !== 'JSON_PARSER_ERROR') throw error;
    const errors = [{ statusCode: 'INVALID_TYPE_ON_FIELD_IN_RECORD', message: error.message, fields: [] }];
    return { id: null, success: false, created: false, errors };
  }
}

function later(work, fail) {
  setTimeout(() => {
    try {
      work();
    } catch (error) {
      fail(`InvalidBatch : ${error.message}`);
    }
  }, DELAY_MS).unref();
}

function lookUp(map, id) {
  if (!map.has(id)) throw notFound();
  return map.get(id);
}

const tally = (results) => ({
  numberRecordsProcessed: results.length,
  numberRecordsFailed: results.filter(({ success }) => !success).length,
});

export function batchRoutes(data) {
  const jobs = new Map();
  const batches = new Map();

  function addBatch({ text }, jobId) {
    const job = lookUp(jobs, jobId);
    if (job.state !== 'Open' || job.contentType !== 'JSON')
      throw new Refusal(400, 'InvalidJobState', 'The job is not open, or does not take JSON');
    const records = parseJson(text);
    const info = { id: data.newId('751'), jobId, state: 'Queued', stateMessage: null, ...tally([]) };
    const batch = { info };
    batches.set(info.id, batch);
    const work = () => {
      if (records.length > MAX_BATCH_RECORDS) throw new Error('Records in the batch exceed the limit');
      batch.results = records.map((record) => saveOne(data, job, record));
      Object.assign(info, { state: 'Completed' }, tally(batch.results));
    };
    later(work, (stateMessage) => Object.assign(info, { state: 'Failed', stateMessage }));
    return { status: 201, json: info };
  }

  function create({ text }) {
    const job = openJob(data, text, { concurrencyMode: 'Parallel' });
    jobs.set(job.id, job);
    return { status: 201, json: job };
  }

  function results(_, id) {
    const batch = lookUp(batches, id);
    if (!batch.results) throw new Refusal(400, 'InvalidBatch', 'Batch not completed');
    return { json: batch.results };
  }

  const batchesOf = (id) => [...batches.values()].map(({ info }) => info).filter(({ jobId }) => jobId === id);
  return [
    ['POST', /^\/job$/, create],
    ['GET', /^\/job\/(\w+)$/, (_, id) => ({ json: lookUp(jobs, id) })],
    [
      'POST',
      /^\/job\/(\w+)$/,
      ({ text }, id) => ({ json: Object.assign(lookUp(jobs, id), parseJson(text)) }),
    ],
    ['POST', /^\/job\/(\w+)\/batch$/, addBatch],
    ['GET', /^\/job\/(\w+)\/batch$/, (_, id) => ({ json: { batchInfo: batchesOf(id) } })],
    ['GET', /^\/job\/\w+\/batch\/(\w+)$/, (_, id) => ({ json: lookUp(batches, id).info })],
    ['GET', /^\/job\/\w+\/batch\/(\w+)\/result$/, results],
  ];
}

export function ingestRoutes(data) {
  const jobs = new Map();

  function create({ text }) {
    const info = openJob(data, text, { columnDelimiter: 'COMMA', lineEnding: 'LF' });
    jobs.set(info.id, { info, csv: '', columns: [], outcomes: [] });
    return { json: info };
  }

  function upload({ text, headers }, id) {
    if (!headers['content-type']?.startsWith('text/csv'))
      throw new Refusal(415, 'UNSUPPORTED_MEDIA_TYPE', 'Send CSV');
    lookUp(jobs, id).csv = text;
    return { status: 201, body: '' };
  }

  function recordOf({ info, columns }, cells) {
    const record = {};
    for (const [index, column] of columns.entries()) {
      const [name, parentKey] = column.split('.');
      const cell = cells[index];
      if (cell === '') continue;
      if (parentKey) record[name] = { [parentKey]: cell };
      else if (cell === '#N/A') record[name] = null;
      else
        record[name] = data.field(data.object(info.object), name).type === 'boolean' ? cell === 'true' : cell;
    }
    return record;
  }

  function work(job) {
    const { info, csv } = job;
    if (csv.split('\n', 1)[0].endsWith('\r') !== (info.lineEnding === 'CRLF'))
      throw new Error('LineEnding is invalid');
    const [columns, ...rows] = parseCsv(csv, { delimiter: DELIMITERS[info.columnDelimiter] });
    job.columns = columns;
    // Salesforce promises no order.
    job.outcomes = rows.map((cells) => ({ cells, ...saveOne(data, info, recordOf(job, cells)) })).reverse();
    Object.assign(info, { state: 'JobComplete' }, tally(job.outcomes));
  }

  function setState({ text }, id) {
    const job = lookUp(jobs, id);
    job.info.state = parseJson(text).state;
    if (job.info.state === 'UploadComplete')
      later(
        () => work(job),
        (errorMessage) => Object.assign(job.info, { state: 'Failed', errorMessage }),
      );
    return { json: job.info };
  }

  function results(_, id, which) {
    const { info, columns, outcomes } = lookUp(jobs, id);
    const wanted = which === 'successful';
    const verdict = ({ created, errors: [error] }) =>
      wanted ? created : `${error.statusCode}:${error.message}:--`;
    const rows = outcomes
      .filter(({ success }) => success === wanted)
      .map((row) => [row.id ?? '', verdict(row), ...row.cells]);
    const lines = [['sf__Id', wanted ? 'sf__Created' : 'sf__Error', ...columns], ...rows].map((cells) =>
      cells.map((cell) => `"${`${cell}`.replaceAll('"', '""')}"`).join(DELIMITERS[info.columnDelimiter]),
    );
    return { type: 'text/csv', body: `${lines.join('\n')}\n` };
  }

  function remove(_, id) {
    if (!jobs.delete(id)) throw notFound();
    return { status: 204, body: '' };
  }

  return [
    ['POST', /^\/jobs\/ingest\/?$/, create],
    ['PUT', /^\/jobs\/ingest\/(\w+)\/batches$/, upload],
    ['PATCH', /^\/jobs\/ingest\/(\w+)$/, setState],
    ['GET', /^\/jobs\/ingest\/(\w+)$/, (_, id) => ({ json: lookUp(jobs, id).info })],
    ['DELETE', /^\/jobs\/ingest\/(\w+)$/, remove],
    ['GET', /^\/jobs\/ingest\/(\w+)\/(successful|failed)Results\/?$/, results],
  ];
}
