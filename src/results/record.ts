import type { QueuedUrl } from '../model/queued-url.js';
import { type PageRecord, recordSchema } from '../model/record.js';
import { hostOf } from '../model/url.js';
import type { Result } from '../storage/lines.js';
import type { Entry } from './source.js';

const FIELDS = recordSchema.keyof().options;

/** A page that no link leads to any more is listed only as a change. Nothing is pending for it. */
export function outcomeOf({ request, result }: Entry): Pick<PageRecord, 'state' | 'reason'> {
  if (request.role === 'unlinked') return { state: 'skipped', reason: 'not-linked' };
  return { state: result?.state ?? 'pending', reason: result?.reason };
}

/** `request` has the path from a seed, which may be shorter by now than when the result was stored. */
export function toRecord(request: QueuedUrl, result: Result | undefined): PageRecord {
  const { url, depth, parent, seed, key, type, method, meta, role } = request;
  const { state, reason } = outcomeOf({ request, result });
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
    state,
    reason,
    attempts: result?.attempts ?? 0,
    fetchedAt: result?.requested ? new Date(result.startedAt).toISOString() : undefined,
    external: role === 'external' || undefined,
    asset: role === 'asset' || undefined,
  };
  const stored: Partial<PageRecord> = result ?? {};
  const record: Partial<Record<keyof PageRecord, unknown>> = {};
  for (const field of FIELDS) {
    const value = field in derived ? derived[field] : stored[field];
    if (value !== undefined) record[field] = value;
  }
  return record as PageRecord;
}
