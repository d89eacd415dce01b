import { existsSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import type { Connector } from '../app/plugins/connector.ts';
import { messageOf } from '../engine/mule-error.ts';
import { DataError } from '../values/data-error.ts';

/** A plug-in is a module whose default export is a connector, or an array of them. */
export async function loadPlugins(files: readonly string[] = []): Promise<Connector[]> {
  const connectors: Connector[] = [];
  for (const file of files) {
    if (!existsSync(file)) throw new DataError(`The plug-in ${file} does not exist`);
    try {
      connectors.push(...[(await import(pathToFileURL(file).href)).default].flat());
    } catch (error) {
      throw new DataError(`The plug-in ${file} cannot be loaded: ${messageOf(error)}.${hintFor(error)}`);
    }
  }
  return connectors;
}

function hintFor(error: unknown): string {
  const message = messageOf(error);
  if (message.includes('extension ".ts"'))
    return ' TypeScript needs Node 22.18 or later; or compile it first.';
  if (message.includes("package 'hinny'")) return ' Install hinny beside it, or export a plain object.';
  return '';
}
