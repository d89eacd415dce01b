// Reads Salesforce's answers, and turns its refusals into errors.
import { MuleError } from '../../../engine/mule-error.ts';
import { readContent } from '../../../formats/index.ts';
import { Content } from '../../../values/content.ts';
import { JSON_TYPE } from '../../../values/media-type.ts';
import type { Value } from '../../../values/value.ts';
import { connectionFailed, invalidInput, LimitExceeded, SalesforceErrors } from '../errors.ts';
import type { Response } from './transport.ts';

const LIMIT_CODES = ['REQUEST_LIMIT_EXCEEDED', 'ExceededQuota'];
const EXPIRY_CODES = ['INVALID_SESSION_ID', 'InvalidSessionId'];
const UNAVAILABLE = [502, 503, 504];

export interface Refusal {
  readonly status: number;
  readonly code: string;
  readonly message: string;
}

/** For answers that hold no record data, since it rounds large numbers. */
export function plainJson<T>({ body, status }: Response): T {
  try {
    return JSON.parse(body.bytes().toString()) as T;
  } catch (cause) {
    const description = `Salesforce's answer (HTTP ${status}) is not JSON`;
    throw new MuleError(SalesforceErrors.INVALID_RESPONSE, description, { cause });
  }
}

export function exactJson({ body }: Response): Value {
  return readContent(new Content(body, JSON_TYPE, "Salesforce's answer"));
}

/** The REST, Bulk and OAuth endpoints each have their own names for the same two things. */
export function refusalOf(status: number, body: unknown): Refusal {
  const fault = ([body].flat()[0] ?? {}) as Record<string, string | undefined>;
  return {
    status,
    code: fault.errorCode ?? fault.exceptionCode ?? fault.error ?? `HTTP ${status}`,
    message: fault.message ?? fault.exceptionMessage ?? fault.error_description ?? 'No reason was given',
  };
}

export function refusalIn(response: Response): Refusal | undefined {
  if (response.status < 300) return undefined;
  // A proxy or a maintenance page answers in HTML.
  const isJson = /^\s*[[{]/.test(response.body.bytes(0, 16).toString());
  return refusalOf(response.status, isJson ? plainJson(response) : undefined);
}

export function isExpiry({ status, code }: Refusal): boolean {
  return status === 401 || EXPIRY_CODES.includes(code);
}

export function errorFor(refusal: Refusal): MuleError {
  const { status, code, message } = refusal;
  const description = `${code}: ${message.trim()}`;
  if (status === 429 || LIMIT_CODES.includes(code)) return new LimitExceeded(description);
  if (isExpiry(refusal) || UNAVAILABLE.includes(status)) return connectionFailed(description);
  if (status === 404) return new MuleError(SalesforceErrors.NOT_FOUND, description);
  if (status >= 400 && status < 500) return invalidInput(description);
  return new MuleError(SalesforceErrors.INVALID_RESPONSE, description);
}
