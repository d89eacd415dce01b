// Bulk API 2.0: one CSV file a job.
import { fromJs, readWith, scalarText } from '../../../formats/index.ts';
import { type Binary, BinaryBuilder } from '../../../values/binary.ts';
import { Content } from '../../../values/content.ts';
import { MediaType } from '../../../values/media-type.ts';
import { DwObject, objectOf } from '../../../values/object.ts';
import type { DwArray } from '../../../values/value.ts';
import { invalidInput } from '../errors.ts';
import { type JobInfo, type JobRequest, waitFor } from './bulk.ts';
import type { CallOptions } from './call-options.ts';
import type { Call, Org } from './org.ts';
import { chunksOf, recordOf } from './records.ts';
import { plainJson } from './responses.ts';
import { apiName } from './schema.ts';
import type { Response } from './transport.ts';

export const DELIMITERS = { COMMA: ',', TAB: '\t', SEMICOLON: ';', PIPE: '|', CARET: '^', BACKQUOTE: '`' };

const CSV_TYPE = MediaType.parse('text/csv');
const CLEARS_FIELD = '#N/A';

interface CsvSettings {
  readonly columnDelimiter: keyof typeof DELIMITERS;
  readonly lineEnding: 'LF' | 'CRLF';
}

export type IngestRequest = JobRequest & CsvSettings;
export type IngestJob = JobInfo & CsvSettings & { readonly errorMessage?: string };

export class IngestApi {
  private readonly org: Org;
  private readonly options: CallOptions;

  constructor(org: Org, options: CallOptions) {
    this.org = org;
    this.options = options;
  }

  /** Makes a job, gives it its data and lets it start. */
  async submit(request: IngestRequest, csv: Binary): Promise<IngestJob> {
    const json = fromJs({ ...request, contentType: 'CSV' });
    const { id } = plainJson<IngestJob>(await this.call([], { method: 'POST', json }));
    await this.call([id, 'batches'], { method: 'PUT', headers: { 'content-type': 'text/csv' }, body: csv });
    return { ...request, ...(await this.setState(id, 'UploadComplete')) };
  }

  async setState(id: string, state: 'UploadComplete' | 'Aborted'): Promise<IngestJob> {
    return plainJson(await this.call([id], { method: 'PATCH', json: objectOf({ state }) }));
  }

  async job(id: string): Promise<IngestJob> {
    return plainJson(await this.call([id], { method: 'GET' }));
  }

  async remove(id: string): Promise<void> {
    await this.call([id], { method: 'DELETE' });
  }

  /** The rows as they were sent, in any order, with columns such as `sf__Id` in front. */
  async results(job: IngestJob, which: 'successfulResults' | 'failedResults'): Promise<DwArray> {
    const { body } = await this.call([job.id, which], { method: 'GET', headers: { accept: 'text/csv' } });
    return csvRows(body, job);
  }

  /** Waits until Salesforce has worked through the job. */
  failures(job: IngestJob): Promise<DwArray> {
    return waitFor(this.org, async () => {
      const { state, errorMessage } = await this.job(job.id);
      if (state === 'JobComplete') return this.results(job, 'failedResults');
      if (state !== 'Failed' && state !== 'Aborted') return undefined;
      throw invalidInput(`The Bulk API job ${job.id} ended as ${state}: ${errorMessage}`);
    });
  }

  private call(parts: string[], call: Call): Promise<Response> {
    const path = [this.org.rest, 'jobs/ingest', ...parts.map(apiName)].join('/');
    return this.org.call(path, { ...this.options, ...call });
  }
}

export function csvRows(csv: Binary, { columnDelimiter = 'COMMA' }: CsvSettings): DwArray {
  const options = new Map([
    ['separator', DELIMITERS[columnDelimiter]],
    ['escape', '"'],
  ]);
  return readWith(new Content(csv, CSV_TYPE), options) as DwArray;
}

/** Records need not all have the same fields, so one pass finds the columns and another writes them. */
export async function csvOf(org: Org, request: IngestRequest, items: DwArray): Promise<Binary> {
  async function* records(): AsyncGenerator<Map<string, string>[]> {
    for (const chunk of chunksOf(items, 1000)) {
      yield await org.schema.converting((typeOf) =>
        chunk.map((item) => new Map(cellsOf(recordOf(item, request.object, typeOf)))),
      );
    }
  }
  const found = new Set<string>();
  for await (const chunk of records()) {
    for (const cells of chunk) for (const name of cells.keys()) found.add(name);
  }

  const columns = [...found];
  const line = (cells: string[]): string =>
    cells.map((cell) => `"${cell.replaceAll('"', '""')}"`).join(DELIMITERS[request.columnDelimiter]) +
    (request.lineEnding === 'LF' ? '\n' : '\r\n');
  const csv = new BinaryBuilder();
  csv.append(Buffer.from(line(columns)));
  for await (const chunk of records()) {
    const lines = chunk.map((cells) => line(columns.map((name) => cells.get(name) ?? '')));
    csv.append(Buffer.from(lines.join('')));
  }
  return csv.build();
}

function cellsOf(record: DwObject, prefix = ''): [string, string][] {
  return record.entries().flatMap(([name, value]): [string, string][] => {
    if (name === 'attributes') return [];
    if (value instanceof DwObject) return cellsOf(value, `${prefix}${name}.`);
    return [[prefix + name, value === null ? CLEARS_FIELD : scalarText(value, name)]];
  });
}
