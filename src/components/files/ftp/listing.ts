import { setImmediate } from 'node:timers/promises';
import { type Client, type FileInfo, parseList } from 'basic-ftp';

const MIB = 1 << 20;
export const MOST_LISTING_BYTES: number = 128 * MIB;
export const LISTING_TOO_LONG: string = `has a listing of over ${MOST_LISTING_BYTES / MIB} MiB, which is the limit. Move some of its files away`;

const BATCH_CHARACTERS = 1 << 17;

/** The current folder's listing as text. The driver would parse it whole, into ten times the memory. */
export async function fetchListing(client: Client): Promise<string> {
  let listing = '';
  client.parseList = (text) => {
    listing = text;
    return [];
  };
  await client.list();
  client.parseList = parseList;
  return listing;
}

export function isListingTooLong(error: unknown): boolean {
  return error instanceof Error && error.message.includes(`maxByteLength=${MOST_LISTING_BYTES}`);
}

/** Other work gets its turn between batches. */
export async function* batchesOf(listing: string): AsyncGenerator<FileInfo[]> {
  for (let start = 0; start < listing.length; ) {
    if (start > 0) await setImmediate();
    const end = listing.indexOf('\n', start + BATCH_CHARACTERS) + 1 || listing.length;
    yield parseList(listing.slice(start, end));
    start = end;
  }
}
