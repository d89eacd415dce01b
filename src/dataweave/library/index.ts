import type { NativeModule } from '../runtime/native.ts';
import { CORE } from './core/index.ts';

/** The standard library by module name. Every script sees `dw::Core`. */
export const LIBRARY: ReadonlyMap<string, NativeModule> = new Map([['dw::Core', CORE]]);
