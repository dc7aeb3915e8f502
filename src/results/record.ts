import type { QueuedUrl } from '../model/queued-url.js';
import type { PageRecord } from '../model/record.js';
import type { Result } from '../storage/segment.js';

/** `request` has the trail, which may be shorter by now than when the result was stored. Request headers are left out. */
export function toRecord(request: QueuedUrl, result: Result | undefined): PageRecord {
  const { url, depth, parent, seed, key, type, method, meta } = request;
  const { state = 'pending', attempts = 0, status, contentType, durationMs, bytes, bodyHash, location } = result ?? {};
  const { title, description, canonical, noindex, reason, message, data, change } = result ?? {};
  const fetchedAt = result?.requested ? new Date(result.startedAt).toISOString() : undefined;
  const external = request.role === 'external' ? (true as const) : undefined;
  const asset = request.role === 'asset' ? (true as const) : undefined;
  const record: PageRecord = {
    ...{
      url,
      state,
      depth,
      parent,
      seed,
      attempts,
      status,
      contentType,
      fetchedAt,
      durationMs,
      bytes,
      bodyHash,
      location,
    },
    ...{
      title,
      description,
      canonical,
      noindex,
      reason,
      message,
      external,
      asset,
      change,
      key,
      type,
      method,
      meta,
      data,
    },
  };
  return Object.fromEntries(Object.entries(record).filter(([, value]) => value !== undefined)) as PageRecord;
}
