import { existsSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { NodeInfo, OpenOptions } from '../store.ts';
import { type NodeIdentity, thisNode } from '../this-node.ts';
import { isLocked, lockFolder } from './owner-lock.ts';

const NOTE_DELAY_MS = 500;

/** The one process that runs on a folder. Its leases are in memory, and a file tells others about them. */
export class Owner {
  readonly id: string;
  private readonly folder: string;
  private readonly notePath: string;
  private readonly namePath: string;
  private readonly identity: NodeIdentity;
  private readonly leases = new Set<string>();
  private runs = false;
  private unlock: (() => void) | undefined = undefined;
  private noteTimer: NodeJS.Timeout | undefined = undefined;

  constructor(folder: string, now: number) {
    this.folder = folder;
    this.notePath = join(folder, 'running.json');
    this.namePath = join(folder, 'app-name');
    this.identity = thisNode(now);
    this.id = this.identity.id;
  }

  /** The name that the app last ran under, which a copy of its state in a database needs. */
  get app(): string | undefined {
    return existsSync(this.namePath) ? readFileSync(this.namePath, 'utf8') : undefined;
  }

  moveIn({ app, purpose }: OpenOptions): void {
    this.unlock = lockFolder(this.folder);
    this.runs = purpose === 'run';
    const known = this.app;
    if (app !== undefined && app !== known && (this.runs || !known)) writeFileSync(this.namePath, app);
    this.writeNote();
  }

  moveOut(): void {
    if (!this.unlock) return;
    clearTimeout(this.noteTimer);
    rmSync(this.notePath, { force: true });
    this.unlock();
    this.unlock = undefined;
  }

  /** Returns whether the lease was free. */
  take(lease: string): boolean {
    if (this.leases.has(lease)) return false;
    this.leases.add(lease);
    this.noteSoon();
    return true;
  }

  drop(lease: string): void {
    this.leases.delete(lease);
    this.noteSoon();
  }

  nodes(): NodeInfo[] {
    if (this.unlock) return this.runs ? [{ ...this.identity, leases: [...this.leases].sort() }] : [];
    const isRunning = isLocked(this.folder) && existsSync(this.notePath);
    return isRunning ? JSON.parse(readFileSync(this.notePath, 'utf8')) : [];
  }

  private noteSoon(): void {
    if (this.unlock) this.noteTimer ??= setTimeout(() => this.writeNote(), NOTE_DELAY_MS).unref();
  }

  private writeNote(): void {
    this.noteTimer = undefined;
    try {
      writeFileSync(`${this.notePath}.new`, JSON.stringify(this.nodes()));
      renameSync(`${this.notePath}.new`, this.notePath);
    } catch {
      // The note only informs, and a full disk is reported by the commit that meets it.
    }
  }
}
