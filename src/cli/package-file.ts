import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';

/** The path of a file that is installed with Hinny. */
export function packageFile(path: string): string {
  return join(dirname(createRequire(import.meta.url).resolve('hinny/package.json')), path);
}
