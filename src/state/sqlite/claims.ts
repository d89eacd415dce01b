import type { Claim, QueueItem } from '../store.ts';
import { type Blob, bufferOf, type Connection } from './connection.ts';

interface QueuePosition {
  /** Every item up to this id has been claimed, or has been given back and is in `released`. */
  lastClaimed: number;
  /** Ascending. */
  released: number[];
}

/** Which queue items are taken. One process runs on a folder, so this lives in memory and dies with it. */
export class Claims {
  private readonly connection: Connection;
  private readonly positions = new Map<string, QueuePosition>();

  constructor(connection: Connection) {
    this.connection = connection;
  }

  take(queue: string, limit: number): Claim[] {
    const position = this.positions.get(queue) ?? { lastClaimed: 0, released: [] };
    const claims = this.retake(queue, position, limit);
    const rows = itemsAfter(this.connection, queue, position.lastClaimed, limit - claims.length);
    for (const { id, value } of rows) claims.push({ queue, id, value });
    position.lastClaimed = rows.at(-1)?.id ?? position.lastClaimed;
    if (claims.length > 0) this.positions.set(queue, position);
    else if (this.positions.has(queue) && this.isEmpty(queue)) this.forget(queue);
    return claims;
  }

  giveBack({ queue, id }: Claim): void {
    const released = this.positions.get(queue)?.released;
    if (!released || released.includes(id)) return;
    released.push(id);
    released.sort((a, b) => a - b);
  }

  /** Queues come and go with batch jobs, so what is known of an empty one is not kept. */
  forget(queue: string): void {
    this.positions.delete(queue);
  }

  private isEmpty(queue: string): boolean {
    return !this.connection.first('SELECT id FROM queue_items WHERE queue = ? LIMIT 1', queue);
  }

  private retake(queue: string, { released }: QueuePosition, limit: number): Claim[] {
    const claims: Claim[] = [];
    while (claims.length < limit && released.length > 0) {
      const id = released[0]!;
      const row = this.connection.first<{ value: Blob }>('SELECT value FROM queue_items WHERE id = ?', id);
      released.shift();
      if (row) claims.push({ queue, id, value: bufferOf(row.value) });
    }
    return claims;
  }
}

export function itemsAfter(connection: Connection, queue: string, id: number, limit: number): QueueItem[] {
  const sql =
    'SELECT id, value FROM queue_items WHERE queue = ? AND id > ? ORDER BY id LIMIT CAST(? AS INTEGER)';
  const rows = connection.all<{ id: number; value: Blob }>(sql, queue, id, limit);
  return rows.map((row) => ({ id: row.id, value: bufferOf(row.value) }));
}
