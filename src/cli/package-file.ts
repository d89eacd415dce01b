import { join } from 'node:path';

/** The path of a file that is installed with Hinny. This code is two folders down, in `src/cli` or `dist/chunks`. */
export function packageFile(path: string): string {
  return join(import.meta.dirname, '../..', path);
}
