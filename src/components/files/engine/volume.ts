import { KeyLocks } from '../../../engine/concurrency/key-locks.ts';
import type { Runtime } from '../../../engine/runtime.ts';
import { type Fault, type FileError, isFault } from './errors.ts';
import type { FileEntry, FileSystem } from './file-system.ts';

/** Work on one file takes turns, across every connection of the process. */
const turns = new KeyLocks();

export interface VolumeSettings {
  readonly fs: FileSystem;
  readonly runtime: Runtime;
  /** Absolute. It has to exist: a missing one is most often a disk that is not mounted. */
  readonly workingDir: string;
  /** Makes a path that an app wrote absolute. */
  resolve(path: string): string;
}

/** A file system as one configuration sees it. */
export class Volume {
  readonly fs: FileSystem;
  readonly runtime: Runtime;
  private readonly settings: VolumeSettings;

  constructor(settings: VolumeSettings) {
    this.fs = settings.fs;
    this.runtime = settings.runtime;
    this.settings = settings;
  }

  resolve(path: string): string {
    if (path.includes('\0')) throw this.fs.errors.of('bad-path', `${JSON.stringify(path)} is not a path`);
    return this.settings.resolve(path);
  }

  /** For what is changed or deleted, where an empty path must not stand for the whole working directory. */
  resolveNamed(path: string): string {
    if (path.trim() === '') throw this.fs.errors.of('bad-path', 'The path is empty');
    return this.resolve(path);
  }

  /** `name` may come from data. It may name a subfolder, but cannot lead out of `folder`. */
  inside(folder: string, name: string): string {
    const path = this.fs.paths.join(folder, name.replaceAll('\\', '/'));
    if (this.contains(folder, path) && !name.includes('\0')) return path;
    throw this.error('bad-path', folder, `cannot hold a file named ${JSON.stringify(name)}`);
  }

  /** Whether `path` is somewhere below `folder`. */
  contains(folder: string, path: string): boolean {
    const { sep } = this.fs.paths;
    const prefix = folder.endsWith(sep) ? folder : folder + sep;
    return path.length > prefix.length && path.startsWith(prefix);
  }

  /** A path as messages show it. */
  label(path: string): string {
    return this.fs.address + path;
  }

  error(fault: Fault, path: string, problem: string): FileError {
    return this.fs.errors.of(fault, `${this.label(path)} ${problem}`);
  }

  inTurn<T>(paths: readonly string[], work: () => Promise<T>): Promise<T> {
    return turns.runWithAll(
      paths.map((path) => this.label(path)),
      work,
    );
  }

  /** Waits for the work on a file that is in line now. */
  afterTurns(path: string): Promise<void> {
    return turns.settled(this.label(path));
  }

  async existing(path: string): Promise<FileEntry> {
    const entry = await this.fs.stat(path);
    if (entry) return entry;
    throw this.error('missing', path, "doesn't exist");
  }

  async existingFolder(path: string): Promise<FileEntry> {
    const entry = await this.existing(path);
    if (entry.kind === 'directory') return entry;
    throw this.error('bad-path', path, 'is not a directory');
  }

  async checkWorkingDir(): Promise<void> {
    const { workingDir } = this.settings;
    if ((await this.fs.stat(workingDir))?.kind === 'directory') return;
    throw this.error('no-working-directory', workingDir, "is the working directory, and doesn't exist");
  }

  checkUnlocked(entry: FileEntry | undefined): void {
    if (entry && this.fs.isLockedByOthers?.(entry)) {
      throw this.error('locked', entry.path, 'is locked by another program');
    }
  }

  /** With its parents. Others may be making the same folders at the same time. */
  async ensureFolder(path: string): Promise<void> {
    const entry = await this.fs.stat(path);
    if (entry?.kind === 'directory') return;
    if (entry) throw this.error('bad-path', path, 'is not a directory');
    const parent = this.fs.paths.dirname(path);
    if (parent === path) throw this.error('missing', path, "doesn't exist");
    if (path === this.settings.workingDir) return this.checkWorkingDir();
    await this.ensureFolder(parent);
    try {
      await this.fs.makeDirectory(path);
    } catch (error) {
      if (isFault(error, 'connection') || (await this.fs.stat(path))?.kind !== 'directory') throw error;
    }
  }
}
