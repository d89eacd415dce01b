// A part file holds content that is still being written. Its name says which process writes it.
import { createHash, randomBytes } from 'node:crypto';
import { hostname } from 'node:os';
import { isFault } from './errors.ts';
import type { FileEntry, FileSystem } from './file-system.ts';

const PART_NAME = /^\.hinny-(\w+)-(\d+)-(\w+)-\d+\.part$/;
const ABANDONED_AFTER_MS = 24 * 3_600_000;

const HOST = createHash('sha256').update(hostname()).digest('hex').slice(0, 8);
/** In a container, each run has the same process id. */
const RUN = randomBytes(4).toString('hex');
const OWN_PREFIX = `.hinny-${HOST}-${process.pid}-${RUN}-`;
let count = 0;
/** This run's parts that could not be removed when their write failed. */
const strays = new Set<string>();

export function newPartPath({ paths: { sep } }: Pick<FileSystem, 'paths'>, folder: string): string {
  return `${folder.endsWith(sep) ? folder : folder + sep}${OWN_PREFIX}${++count}.part`;
}

export function isPartName(name: string): boolean {
  return name.startsWith('.hinny-') && PART_NAME.test(name);
}

/** Resolves to false if the part is out of reach, and is left for a sweep. */
export async function discardPart(fs: FileSystem, path: string): Promise<boolean> {
  try {
    await fs.removeFile(path);
  } catch (error) {
    if (!isFault(error, 'connection')) return true;
    strays.add(fs.paths.basename(path));
    return false;
  }
  return true;
}

/** Removes what a killed process or a lost connection left in the folder. */
export async function sweepParts(fs: FileSystem, folder: string): Promise<void> {
  const entries = await fs.list(folder, { wanted: isPartName, report() {} }).catch((error) => {
    if (isFault(error, 'connection')) throw error;
    // A drop box cannot be listed.
    return [];
  });
  for (const entry of entries) {
    if (isPartName(entry.name) && isAbandoned(entry)) await fs.removeFile(entry.path).catch(() => {});
  }
}

function isAbandoned({ name, modified }: FileEntry): boolean {
  const [, host, pid, run] = PART_NAME.exec(name)!;
  if (run === RUN) return strays.delete(name);
  if (Date.now() - modified > ABANDONED_AFTER_MS) return true;
  return host === HOST && (Number(pid) === process.pid || !isRunning(Number(pid)));
}

function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'EPERM';
  }
}
