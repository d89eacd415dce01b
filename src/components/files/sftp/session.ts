import { posix } from 'node:path';
import type { FileEntryWithStats, OpenMode, SFTPWrapper, Stats } from 'ssh2';
import type { Binary } from '../../../values/binary.ts';
import { isFault } from '../engine/errors.ts';
import { type FileEntry, kindOf, type ListOptions } from '../engine/file-system.ts';
import { type Session, unsafeName } from '../remote/remote-file-system.ts';
import type { Channel } from './channel.ts';
import { SFTP_ERRORS } from './login.ts';
import { download, type RemoteFile, upload } from './transfer.ts';

const END_OF_FILE = 1;
const PERMISSION_BITS = 0o7777;

export class SftpSession implements Session {
  readonly home: string;
  private readonly channel: Channel;
  private readonly sftp: SFTPWrapper;

  constructor(channel: Channel, home: string) {
    this.channel = channel;
    this.sftp = channel.sftp;
    this.home = home;
  }

  get isOpen(): boolean {
    return this.channel.isOpen;
  }

  close(): void {
    this.channel.close();
  }

  async stat(path: string): Promise<FileEntry | undefined> {
    try {
      const stats = await this.channel.request<Stats>('look at', path, (done) => this.sftp.lstat(path, done));
      return await this.entryOf(path, stats);
    } catch (error) {
      // Some servers answer a missing file with a plain failure.
      if (isFault(error, 'missing', 'refused')) return undefined;
      throw error;
    }
  }

  async list(folder: string, { wanted, report }: ListOptions): Promise<FileEntry[]> {
    const entries: FileEntry[] = [];
    const handle = await this.channel.request<Buffer>('list', folder, (done) =>
      this.sftp.opendir(folder, done),
    );
    await this.closing({ channel: this.channel, handle, path: folder }, async () => {
      for (;;) {
        const batch = await this.nextNames(handle, folder);
        if (!batch) return;
        for (const { filename, attrs } of batch) {
          if (wanted && !wanted(filename)) continue;
          const problem = unsafeName(SFTP_ERRORS, this.channel.address + folder, filename);
          if (problem) report(problem, folder);
          else entries.push(await this.entryOf(posix.join(folder, filename), attrs));
        }
      }
    });
    return entries;
  }

  async read(path: string): Promise<Binary> {
    const file = await this.open('read', path, 'r');
    return this.closing(file, async () =>
      download(file, (await this.sizeOf(file).catch(ignoreRefusal)) ?? 0),
    );
  }

  async write(path: string, content: Binary, like?: FileEntry): Promise<void> {
    const file = await this.open('write', path, 'w');
    const { channel, sftp } = this;
    await this.closing(file, async () => {
      const mode = like?.mode;
      if (mode) {
        await channel
          .request('write', path, (done) => sftp.fchmod(file.handle, mode, done))
          .catch(ignoreRefusal);
      }
      await upload(file, content, 0);
      await channel
        .request('sync', path, (done) => sftp.ext_openssh_fsync(file.handle, done), true)
        .catch(ignoreRefusal);
    });
  }

  async append(path: string, content: Binary): Promise<void> {
    const file = await this.open('append to', path, 'a');
    await this.closing(file, async () => {
      const size = await this.sizeOf(file);
      try {
        await upload(file, content, size);
      } catch (error) {
        await this.channel
          .request('write', path, (done) => this.sftp.fsetstat(file.handle, { size }, done))
          .catch(() => {});
        throw error;
      }
    });
  }

  async rename(from: string, to: string, replace: boolean): Promise<void> {
    const action = `move ${from} to`;
    try {
      if (replace) {
        return await this.channel.request(action, to, (done) => this.sftp.ext_openssh_rename(from, to, done));
      }
    } catch (error) {
      if (!isFault(error, 'refused')) throw error;
    }
    return this.channel.request(action, to, (done) => this.sftp.rename(from, to, done));
  }

  removeFile(path: string): Promise<void> {
    return this.channel.request('delete', path, (done) => this.sftp.unlink(path, done));
  }

  removeDirectory(path: string): Promise<void> {
    return this.channel.request('delete', path, (done) => this.sftp.rmdir(path, done));
  }

  makeDirectory(path: string): Promise<void> {
    return this.channel.request('create the directory', path, (done) => this.sftp.mkdir(path, done));
  }

  realPath(path: string): Promise<string> {
    return this.channel.request<string>('follow the link', path, (done) => this.sftp.realpath(path, done));
  }

  private async open(action: string, path: string, mode: OpenMode): Promise<RemoteFile> {
    const handle = await this.channel.request<Buffer>(action, path, (done) =>
      this.sftp.open(path, mode, done),
    );
    return { channel: this.channel, handle, path };
  }

  /** Some servers store a file only as it is closed, so a failure to close is a failure of the work. */
  private async closing<T>({ handle, path }: RemoteFile, work: () => Promise<T>): Promise<T> {
    const close = (): Promise<void> =>
      this.channel.request('close', path, (done) => this.sftp.close(handle, done), true);
    const result = await work().catch(async (error) => {
      await close().catch(() => {});
      throw error;
    });
    await close();
    return result;
  }

  private async sizeOf({ handle, path }: RemoteFile): Promise<number> {
    return (await this.channel.request<Stats>('look at', path, (done) => this.sftp.fstat(handle, done))).size;
  }

  private nextNames(handle: Buffer, folder: string): Promise<FileEntryWithStats[] | undefined> {
    return this.channel.request('list', folder, (done) =>
      this.sftp.readdir(handle, (error, names) =>
        done((error as { code?: number } | undefined)?.code === END_OF_FILE ? null : error, names),
      ),
    );
  }

  private async entryOf(path: string, own: Stats): Promise<FileEntry> {
    const isLink = own.isSymbolicLink();
    const target = isLink
      ? await this.channel
          .request<Stats>('look at', path, (done) => this.sftp.stat(path, done))
          .catch(ignoreRefusal)
      : undefined;
    const stats = target ?? own;
    return {
      path,
      name: posix.basename(path),
      kind: kindOf(stats),
      isLink,
      size: stats.size ?? 0,
      modified: (stats.mtime ?? 0) * 1000,
      mode: stats.mode & PERMISSION_BITS,
    };
  }
}

/** For requests that not every server supports. */
function ignoreRefusal(error: unknown): undefined {
  if (isFault(error, 'connection', 'full')) throw error;
  return undefined;
}
