import { randomBytes } from 'node:crypto';
import { hostname } from 'node:os';
import type { NodeInfo } from './store.ts';

export type NodeIdentity = Omit<NodeInfo, 'leases'>;

export function thisNode(startedAt: number): NodeIdentity {
  return { id: randomBytes(4).toString('hex'), host: hostname(), pid: process.pid, startedAt };
}
