import { pathToFileURL } from 'node:url';
import type { Connector } from '../app/connector.ts';
import { messageOf } from '../engine/mule-error.ts';
import { DataError } from '../values/data-error.ts';

/** A plug-in is a module whose default export is a connector, or an array of them. */
export async function loadPlugins(files: readonly string[] = []): Promise<Connector[]> {
  const connectors: Connector[] = [];
  for (const file of files) {
    try {
      connectors.push(...[(await import(pathToFileURL(file).href)).default].flat());
    } catch (error) {
      const hint = file.endsWith('.ts') ? ' TypeScript needs Node 22.18 or later; or compile it first.' : '';
      throw new DataError(`The plug-in ${file} cannot be loaded: ${messageOf(error)}.${hint}`);
    }
  }
  return connectors;
}
