import type { BuildContext } from '../../../engine/spec/context.ts';
import { Volume } from '../engine/volume.ts';
import { FILE_ERRORS } from './faults.ts';
import { LocalFileSystem } from './local-file-system.ts';

const DRIVE_LETTER = /\/[A-Za-z]:(\/|$)/;

/** With no working directory, relative paths start at the project's folder. */
export function localVolume({ runtime, project }: BuildContext, written = '.'): Volume {
  const workingDir = project.localPath(written);
  let last: { path: string; resolved: string } | undefined;

  function resolve(path: string): string {
    if (last?.path === path) return last.resolved;
    const resolved = project.localPath(path, workingDir);
    if (process.platform !== 'win32' && DRIVE_LETTER.test(resolved)) {
      const culprit = /^\/?[A-Za-z]:/.test(path) ? path : written;
      throw FILE_ERRORS.of(
        'bad-path',
        `${culprit} is a Windows path. Say where it is here with --map-path FROM=TO`,
      );
    }
    last = { path, resolved };
    return resolved;
  }

  return new Volume({ fs: runtime.service(LocalFileSystem), runtime, workingDir, resolve });
}
