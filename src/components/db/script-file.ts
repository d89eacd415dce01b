import { readFile } from 'node:fs/promises';
import { messageOf } from '../../engine/mule-error.ts';
import type { ProjectFiles } from '../../engine/spec/context.ts';
import { queryFailed } from './errors.ts';

/** A script on the class path, or else on disk. */
export async function readScript(path: string, project: ProjectFiles): Promise<string> {
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(
      project.resource(path) ?? (await readFile(project.localPath(path))),
    );
  } catch (error) {
    throw queryFailed(`Cannot read the script "${path}": ${messageOf(error)}`, error);
  }
}
