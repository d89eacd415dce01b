import { statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { isXml } from '../project/files/layout.ts';
import type { Supervisor } from './supervisor.ts';

const LOOK_EVERY_MS = 300;

/**
 * Reloads the app when a file that it has read, or a file beside its configuration, is saved.
 * Looking works with every editor and mounted folder, and never mistakes the app's own output for a change.
 * Returns a function that ends the watch.
 */
export function reloadOnChange(
  supervisor: Supervisor,
  path: string,
  sources: ReadonlySet<string>,
): () => void {
  const stamps = new Map<string, string>();
  let pending = false;

  function watchedFiles(): string[] {
    const { home, tree, configFolder, onlyConfig } = supervisor.app.project.layout;
    const configs = onlyConfig || configFolder === '.' ? [] : tree.list(configFolder, true).filter(isXml);
    return [resolve(path), ...[...configs, ...sources].map((file) => join(home, file))];
  }

  function hasChanged(file: string): boolean {
    const stats = statSync(file, { throwIfNoEntry: false });
    const stamp = stats?.isFile() ? `${stats.mtimeMs} ${stats.size}` : '';
    const known = stamps.get(file);
    stamps.set(file, stamp);
    return known === undefined ? isXml(file) && stamp !== '' : known !== stamp;
  }

  for (const file of watchedFiles()) hasChanged(file);
  const timer = setInterval(() => {
    const changed = watchedFiles().filter(hasChanged).length > 0;
    // One quiet look lets an editor finish saving.
    if (pending && !changed) void supervisor.reload();
    pending = changed;
  }, LOOK_EVERY_MS);
  return () => clearInterval(timer);
}
