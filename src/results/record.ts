import type { QueuedUrl } from '../model/queued-url.js';
import { type PageRecord, recordSchema } from '../model/record.js';
import { hostOf } from '../model/url.js';
import type { Result } from '../storage/lines.js';

const FIELDS = recordSchema.keyof().options;

/** `request` has the path from a seed, which may be shorter by now than when the result was stored. */
export function toRecord(request: QueuedUrl, result: Result | undefined): PageRecord {
  const { url, depth, parent, seed, key, type, method, meta, role } = request;
  const derived: PageRecord = {
    url,
    host: hostOf(url),
    depth,
    parent,
    seed,
    key,
    type,
    method,
    meta,
    state: result?.state ?? 'pending',
    attempts: result?.attempts ?? 0,
    fetchedAt: result?.requested ? new Date(result.startedAt).toISOString() : undefined,
    external: role === 'external' || undefined,
    asset: role === 'asset' || undefined,
  };
  // It is listed only as a change. Nothing is pending for it.
  if (role === 'unlinked') Object.assign(derived, { state: 'skipped', reason: 'not-linked' });
  const stored: Partial<PageRecord> = result ?? {};
  const record: Partial<Record<keyof PageRecord, unknown>> = {};
  for (const field of FIELDS) {
    const value = field in derived ? derived[field] : stored[field];
    if (value !== undefined) record[field] = value;
  }
  return record as PageRecord;
}
