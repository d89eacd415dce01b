import type { SecureContextOptions } from 'node:tls';
import { defineRole, type Role } from '../spec/element.ts';

export type TlsOptions = SecureContextOptions & { readonly rejectUnauthorized?: boolean };

/** A `tls:context`. Its stores are read when the options are first asked for. */
export interface TlsContext {
  /** For `tls.connect` and `tls.createServer` alike. */
  options(): TlsOptions;
}

export const TLS_CONTEXT: Role<TlsContext> = defineRole('TLS context');
