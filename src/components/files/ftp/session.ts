import { posix } from 'node:path';
import { Readable, Writable } from 'node:stream';
import { type Client, type FileInfo, FTPError, parseList } from 'basic-ftp';
import { Binary, BinaryBuilder } from '../../../values/binary.ts';
import { isFault } from '../engine/errors.ts';
import { type FileEntry, kindOf, type ListOptions } from '../engine/file-system.ts';
import { type Session, unsafeName } from '../remote/remote-file-system.ts';
import { DataConnections } from './data-connections.ts';
import { fromWireLines, toWireLines } from './line-ends.ts';
import { batchesOf, fetchListing, isListingTooLong, LISTING_TOO_LONG } from './listing.ts';
import { ftpError, type Peer } from './replies.ts';

interface SessionFacts {
  readonly home: string;
  /** Whether the server has MLST and MLSD, which give exact sizes and times. */
  readonly hasFacts: boolean;
  readonly ascii: boolean;
}

type Description = Pick<FileEntry, 'kind' | 'size' | 'modified' | 'mode'>;

export class FtpSession implements Session {
  readonly home: string;
  private readonly client: Client;
  private readonly data: DataConnections;
  private readonly peer: Peer;
  private readonly facts: SessionFacts;

  constructor(client: Client, peer: Peer, facts: SessionFacts) {
    this.client = client;
    this.data = new DataConnections(client);
    this.peer = peer;
    this.facts = facts;
    this.home = facts.home;
  }

  get isOpen(): boolean {
    return !this.client.closed;
  }

  close(): void {
    this.client.close();
  }

  stat(path: string): Promise<FileEntry | undefined> {
    return this.command('look at', path, async () => {
      if (!this.facts.hasFacts) {
        const description = await this.probe(path);
        return description && entryOf(path, description, false);
      }
      const reply = await unlessRefused(this.client.send(`MLST ${path}`));
      const facts = reply && /\s(\S+=\S*;) /.exec(reply.message)?.[1];
      // The name is replaced because the parser drops one that holds a slash.
      const [info] = facts ? parseList(`${facts.replace(/\btype=[cp]dir/i, 'type=dir')} entry`) : [];
      return info && this.entryFor(path, info);
    });
  }

  list(folder: string, { wanted, report }: ListOptions): Promise<FileEntry[]> {
    return this.command('list', folder, async () => {
      // With a path, LIST would take brackets and stars in it for a pattern.
      await this.client.cd(folder);
      const entries: FileEntry[] = [];
      for await (const batch of batchesOf(await this.listing(folder))) {
        for (const info of batch) {
          if (wanted && !wanted(info.name)) continue;
          const problem = unsafeName(this.peer.errors, this.peer.address + folder, info.name);
          if (problem) report(problem, folder);
          else entries.push(await this.entryFor(posix.join(folder, info.name), info));
        }
      }
      return entries;
    });
  }

  read(path: string): Promise<Binary> {
    return this.command('read', path, async () => {
      const content = new BinaryBuilder();
      const sink = new Writable({
        write(chunk, _, done) {
          try {
            content.append(chunk);
            done();
          } catch (error) {
            done(error as Error);
          }
        },
      });
      await this.transfer(() => this.client.downloadTo(sink, path));
      return this.facts.ascii
        ? Binary.from(Readable.from(fromWireLines(content.build().chunks())))
        : content.build();
    });
  }

  write(path: string, content: Binary, like?: FileEntry): Promise<void> {
    return this.command('write', path, async () => {
      await this.transfer(() => this.client.uploadFrom(this.streamOf(content), path));
      if (like?.mode) await this.client.sendIgnoringError(`SITE CHMOD ${like.mode.toString(8)} ${path}`);
    });
  }

  append(path: string, content: Binary): Promise<void> {
    return this.command('append to', path, () =>
      this.transfer(() => this.client.appendFrom(this.streamOf(content), path)),
    );
  }

  async rename(from: string, to: string): Promise<void> {
    this.checkPath(from);
    await this.command(`move ${from} to`, to, () => this.client.rename(from, to));
  }

  async removeFile(path: string): Promise<void> {
    await this.command('delete', path, () => this.client.remove(path));
  }

  async removeDirectory(path: string): Promise<void> {
    await this.command('delete', path, async () => {
      await this.client.cd(this.home);
      await this.client.removeEmptyDir(path);
    });
  }

  async makeDirectory(path: string): Promise<void> {
    await this.command('create the directory', path, () => this.client.send(`MKD ${path}`));
  }

  /** FTP cannot tell, so the link itself is replaced. */
  async realPath(path: string): Promise<string> {
    return path;
  }

  private async command<T>(action: string, path: string, work: () => Promise<T>): Promise<T> {
    this.checkPath(path);
    try {
      return await work();
    } catch (error) {
      const failure = ftpError(error, this.peer, action, path);
      // After a broken transfer, a late reply could be taken for the answer to the next command.
      if (isFault(failure, 'connection', 'full')) this.close();
      throw failure;
    }
  }

  /** A line break would end the command and begin another. */
  private checkPath(path: string): void {
    if (/[\r\n]/.test(path)) throw this.peer.errors.of('bad-path', `${JSON.stringify(path)} is not a path`);
  }

  /** The session stays binary between transfers, since servers refuse SIZE in ASCII mode. */
  private async transfer(work: () => Promise<unknown>): Promise<void> {
    if (this.facts.ascii) await this.client.send('TYPE A');
    try {
      await this.data.transfer(work);
    } finally {
      if (this.facts.ascii && this.isOpen) await this.client.send('TYPE I');
    }
  }

  private async listing(folder: string): Promise<string> {
    try {
      return await this.data.transfer(() => fetchListing(this.client));
    } catch (error) {
      if (!isListingTooLong(error)) throw error;
      throw this.peer.errors.of('bad-path', `${this.peer.address}${folder} ${LISTING_TOO_LONG}`);
    }
  }

  private streamOf(content: Binary): Readable {
    return this.data.streamOf(this.facts.ascii ? toWireLines(content.chunks()) : content.chunks());
  }

  private async entryFor(path: string, info: FileInfo): Promise<FileEntry> {
    const kind = kindOf({ isFile: () => info.isFile, isDirectory: () => info.isDirectory });
    const listed: Description = { kind, size: info.size, modified: info.modifiedAt?.getTime() ?? 0 };
    if (info.isSymbolicLink) return entryOf(path, (await this.probe(path)) ?? listed, true);
    const { user = 0, group = 0, world = 0 } = info.permissions ?? {};
    const modified = info.isFile && !info.modifiedAt ? await this.modifiedTime(path) : listed.modified;
    return entryOf(path, { kind, size: info.size, modified, mode: user * 64 + group * 8 + world }, false);
  }

  /** What the older commands can tell of a path. */
  private async probe(path: string): Promise<Description | undefined> {
    if (await unlessRefused(this.client.cd(path))) return { kind: 'directory', size: 0, modified: 0 };
    const size = await unlessRefused(this.client.size(path));
    return size === undefined ? undefined : { kind: 'file', size, modified: await this.modifiedTime(path) };
  }

  private async modifiedTime(path: string): Promise<number> {
    return (await unlessRefused(this.client.lastMod(path)))?.getTime() ?? 0;
  }
}

function entryOf(path: string, { kind, size, modified, mode }: Description, isLink: boolean): FileEntry {
  return { path, name: posix.basename(path), kind, isLink, size, modified, mode };
}

function unlessRefused<T>(reply: Promise<T>): Promise<T | undefined> {
  return reply.catch((error) => {
    if (error instanceof FTPError && (error.code === 450 || (error.code >= 500 && error.code !== 530))) {
      return undefined;
    }
    throw error;
  });
}
