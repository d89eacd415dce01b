// The contracts run an app against a file system, and look at the same files on the disk behind it.
import {
  chmodSync,
  existsSync,
  lchownSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  statSync,
  utimesSync,
} from 'node:fs';
import { basename, join } from 'node:path';
import { onTestFinished } from 'vitest';
import { FAILED_SPACE } from '../../src/engine/failed/failed-list.ts';
import { runProcessors, startTestApp } from '../support/app.ts';
import { scratchFolder, writeFiles } from '../support/scratch.ts';

const NOBODY = 65534;

export function localSite() {
  const folder = scratchFolder();
  return new Site('file', folder, `<file:connection workingDir="${folder}"/>`);
}

export function sftpSite(server, attributes = `identityFile="${server.identityFile}"`, children = '') {
  const folder = mkdtempSync(join(server.root, 'site-'));
  const connection = `<sftp:connection ${loginAttributes(server, folder)} ${attributes}>${children}</sftp:connection>`;
  return new Site('sftp', folder, connection, server.account);
}

export function ftpSite(server, attributes = '') {
  const folder = mkdtempSync(join(server.root, 'site-'));
  const connection = `<ftp:connection ${loginAttributes(server, folder)} password="${server.password}" ${attributes}/>`;
  return new Site('ftp', folder, connection, server.account);
}

export function ftpsSite(server, children = trusting(server)) {
  const folder = mkdtempSync(join(server.root, 'site-'));
  const connection = `<ftps:connection ${loginAttributes(server, folder)} password="${server.password}">${children}</ftps:connection>`;
  return new Site('ftps', folder, connection, server.account);
}

export function trusting({ certificate }) {
  return `<tls:context><tls:trust-store path="${certificate}"/></tls:context>`;
}

function loginAttributes({ host, port, username }, folder) {
  return `host="${host}" port="${port}" username="${username}" workingDir="${basename(folder)}"`;
}

export class Site {
  constructor(
    public prefix: string,
    public folder: string,
    public connection: string,
    public account = {},
  ) {
    this.put({});
  }

  get isLocal() {
    return this.prefix === 'file';
  }

  get watermark() {
    return this.isLocal ? 'watermarkMode="MODIFIED_TIMESTAMP"' : 'watermarkEnabled="true"';
  }

  get config() {
    return `<${this.prefix}:config name="files">${this.connection}</${this.prefix}:config>`;
  }

  /** `x:` stands for the connector's prefix. Each operation and listener gets its `config-ref`. */
  xml(text: string) {
    return text
      .replace(/<x:(?!content|matcher|subset)[\w-]+/g, '$& config-ref="files"')
      .replace(/(<\/?)x:/g, `$1${this.prefix}:`);
  }

  run(processors: string, input = {}, options = {}) {
    return runProcessors(this.xml(processors), input, { ...options, globals: this.config });
  }

  /** The identifier of the error that the processors fail with, which has to be the connector's own. */
  async failure(processors: string, input = {}) {
    const error = await this.run(processors, input).then(
      () => undefined,
      (thrown) => thrown,
    );
    return error?.type?.namespace === this.prefix.toUpperCase() ? error.type.identifier : error;
  }

  start(body: string, options = {}) {
    return startTestApp(this.config + this.xml(body), options);
  }

  path(name: string) {
    return join(this.folder, name);
  }

  /** A name that ends in a slash is a folder. `modified` is in seconds since the epoch. */
  put(files: Record<string, string | Uint8Array>, modified?: number) {
    for (const [name, content] of Object.entries(files)) {
      if (name.endsWith('/')) mkdirSync(this.path(name), { recursive: true });
      else writeFiles(this.folder, { [name]: content });
      if (modified !== undefined) utimesSync(this.path(name), modified, modified);
    }
    if (this.account.uid === undefined) return;
    const parts = Object.keys(files).flatMap((name) =>
      name.split('/').map((_, at, all) => all.slice(0, at + 1).join('/')),
    );
    for (const name of ['', ...parts]) lchownSync(this.path(name), this.account.uid, this.account.gid);
  }

  has(name: string) {
    return existsSync(this.path(name));
  }

  text(name: string) {
    return readFileSync(this.path(name), 'utf8');
  }

  /** Every file, hidden ones included, with its text. */
  files() {
    const names = readdirSync(this.folder, { recursive: true }).filter((name) =>
      statSync(this.path(name)).isFile(),
    );
    return Object.fromEntries(names.map((name) => [name, this.text(name)]));
  }

  /** Takes away permissions, and returns a function that gives them back. */
  restrict(name: string, mode: number) {
    const before = statSync(this.path(name)).mode;
    chmodSync(this.path(name), mode);
    const restore = () => this.has(name) && chmodSync(this.path(name), before);
    onTestFinished(() => void restore());
    return restore;
  }

  /** Permissions do not bind root, so a local app that has started does the work as someone else. */
  async unprivileged(work) {
    if (!this.isLocal || process.getuid() !== 0) return work();
    for (const name of ['', ...readdirSync(this.folder, { recursive: true })])
      lchownSync(this.path(name), NOBODY, NOBODY);
    process.seteuid(NOBODY);
    try {
      return await work();
    } finally {
      process.seteuid(0);
    }
  }
}

export async function failedLabels(app) {
  const entries = await app.runtime.state.scan(FAILED_SPACE);
  return entries.map(({ value }) => basename(JSON.parse(Buffer.from(value).toString()).label));
}

export function errorsIn(entries) {
  return entries.filter(({ level }) => level.toUpperCase() === 'ERROR').map(({ message }) => message);
}
