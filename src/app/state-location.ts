import { join } from 'node:path';
import { locate } from '../project/layout.ts';

/** `given` is what `--state` says. It reads none of the app's configuration. */
export function stateLocation(app: string, given: string | undefined): string {
  return given ?? join(locate(app).home, '.hinny');
}
