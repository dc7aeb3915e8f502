// Reads the stored responses of a crawl. Each is a WARC record, which is one gzip `member` of its segment's WARC file.
import { DamagedCrawlError, NotFoundError } from '../model/errors.js';
import type { WarcLocation } from '../storage/lines.js';
import type { CrawlSource, Entry } from './source.js';

/** Resolves to `undefined` if the record's file is missing or cut short. */
export type MemberReader = (place: WarcLocation) => Promise<Buffer | undefined>;

/** One read of a whole file costs about as much as a read of each of this many bytes of it. */
const BYTES_PER_READ = 256 * 1024;

function unlessLost(error: unknown): undefined {
  if (error instanceof DamagedCrawlError || error instanceof NotFoundError) return undefined;
  throw error;
}

/** A file that holds the records of many of these entries is read once, whole. */
export function memberReader(source: CrawlSource, entries: Entry[] = []): MemberReader {
  const files = new Map<string, { members: number; end: number; whole?: Promise<Buffer | undefined> }>();
  for (const { blob, offset, length } of entries.flatMap(({ result }) => result?.warc ?? [])) {
    const { members = 0, end = 0 } = files.get(blob) ?? {};
    files.set(blob, { members: members + 1, end: Math.max(end, offset + length) });
  }
  return async (place) => {
    const { blob, offset, length } = place;
    const file = files.get(blob);
    if (!file || file.members < 2 || file.members * BYTES_PER_READ < file.end) {
      return source.read(blob, place).catch(unlessLost);
    }
    file.whole ??= source.read(blob).catch(unlessLost);
    const member = (await file.whole)?.subarray(offset, offset + length);
    return member?.length === length ? member : undefined;
  };
}
