import { toJs } from '../../../formats/index.ts';
import type { DwObject } from '../../../values/object.ts';
import { invalidInput } from '../errors.ts';

export interface CallOptions {
  readonly timeout?: number | undefined;
  readonly headers?: Readonly<Record<string, string>> | undefined;
  readonly allOrNone?: boolean | undefined;
}

type Header = Readonly<Record<string, unknown>>;

const isTrue = (value: unknown): boolean => `${value}` === 'true';

/** Apps write the SOAP API's headers. These have a counterpart in the REST API. */
const SOAP_HEADERS: Readonly<Record<string, (header: Header) => CallOptions>> = {
  AllOrNoneHeader: ({ allOrNone }) => ({ allOrNone: isTrue(allOrNone) }),
  AssignmentRuleHeader: ({ assignmentRuleId, useDefaultRule }) => ({
    headers: { 'sforce-auto-assign': `${assignmentRuleId || (isTrue(useDefaultRule) ? 'TRUE' : 'FALSE')}` },
  }),
  CallOptions: (header) => ({ headers: { 'sforce-call-options': pairs(header) } }),
  DuplicateRuleHeader: (header) => ({ headers: { 'sforce-duplicate-rule-header': pairs(header) } }),
  MruHeader: (header) => ({ headers: { 'sforce-mru': pairs(header) } }),
  QueryOptions: ({ batchSize }) => pageSize(Number(batchSize)),
};

export function supportedHeader(name: string): string {
  if (Object.hasOwn(SOAP_HEADERS, name)) return name;
  throw invalidInput(
    `The header "${name}" is not supported. These are: ${Object.keys(SOAP_HEADERS).join(', ')}`,
  );
}

export function optionsOfHeaders(headers: DwObject): CallOptions[] {
  return headers.entries().map(([name, header]) => {
    const toOptions = SOAP_HEADERS[supportedHeader(name)]!;
    return toOptions((toJs(header) ?? {}) as Header);
  });
}

/** Salesforce's pages hold from 200 to 2,000 rows. */
export function pageSize(rows: number): CallOptions {
  return { headers: { 'sforce-query-options': `batchSize=${Math.min(Math.max(rows || 2000, 200), 2000)}` } };
}

/** Later ones win. */
export function merged(...all: readonly CallOptions[]): CallOptions {
  const headers = Object.assign({}, ...all.map((options) => options.headers));
  return Object.assign({}, ...all, { headers });
}

function pairs(header: Header): string {
  return Object.entries(header)
    .map(([name, value]) => `${name}=${value}`)
    .join(', ');
}
