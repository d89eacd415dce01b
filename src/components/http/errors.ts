import { STATUS_CODES } from 'node:http';
import { CoreErrors, defineErrors, type ErrorType } from '../../engine/error-type.ts';

export const HttpErrors = defineErrors('HTTP', {
  TIMEOUT: CoreErrors.ANY,
  PARSING: CoreErrors.ANY,
  SECURITY: CoreErrors.SECURITY,
  CLIENT_SECURITY: CoreErrors.CLIENT_SECURITY,
  BAD_REQUEST: CoreErrors.ANY,
  UNAUTHORIZED: 'CLIENT_SECURITY',
  FORBIDDEN: 'CLIENT_SECURITY',
  NOT_FOUND: CoreErrors.ANY,
  METHOD_NOT_ALLOWED: CoreErrors.ANY,
  NOT_ACCEPTABLE: CoreErrors.ANY,
  UNSUPPORTED_MEDIA_TYPE: CoreErrors.ANY,
  TOO_MANY_REQUESTS: CoreErrors.ANY,
  INTERNAL_SERVER_ERROR: CoreErrors.ANY,
  BAD_GATEWAY: CoreErrors.ANY,
  SERVICE_UNAVAILABLE: CoreErrors.ANY,
  GATEWAY_TIMEOUT: CoreErrors.ANY,
});

/** Mule names each type after its status's reason phrase. */
export function errorTypeOfStatus(status: number): ErrorType {
  const name = STATUS_CODES[status]?.toUpperCase().replaceAll(' ', '_') ?? '';
  return Object.hasOwn(HttpErrors, name) ? HttpErrors[name as keyof typeof HttpErrors] : CoreErrors.UNKNOWN;
}
