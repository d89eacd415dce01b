import type { ConnectionOptions } from 'node:tls';
import { defineRole, type Role } from './spec/element.ts';

/** A `tls:context`. Its stores are read when the options are first asked for. */
export interface TlsContext {
  /** For `tls.connect` and `tls.createServer` alike. */
  options(): ConnectionOptions;
}

export const TLS_CONTEXT: Role<TlsContext> = defineRole('TLS context');
