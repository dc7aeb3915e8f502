import type { Result } from './lines.js';
import type { UrlRow } from './rows.js';

// A crawl makes a line and a row for every page, and fills them in step by step. V8 turns an object that grows in that
// way into a hash table, which is several times larger and slower. So each starts as a copy of a blank that has its
// usual fields. A field that is not listed works all the same.

const blank = <T>(...fields: (keyof T)[][]): Partial<T> =>
  Object.fromEntries(fields.flat().map((field) => [field, undefined])) as Partial<T>;

export const BLANK_ROW = blank<UrlRow>(
  ['url', 'key', 'type', 'meta', 'method', 'headers', 'body', 'round'],
  ['depth', 'parent', 'parentKey', 'seed', 'scopeUrl', 'scopes', 'hops', 'chosen', 'ancestry', 'role'],
  ['state', 'attempts', 'failures', 'slot', 'foundBy'],
  ['reason', 'expandedAt', 'leftOut', 'items', 'error', 'shell', 'incomplete', 'change', 'unreached', 'seq'],
  ['retryAt', 'triedRound', 'triedAt', 'record', 'redirect', 'rejudge', 'kept', 'confirmedAt', 'lastAttempt', 'todo'],
);

export const BLANK_RESULT = blank<Result>(
  ['kind', 'level', 'request', 'was', 'state', 'requested', 'attempts', 'failures', 'startedAt', 'reason', 'message'],
  ['durationMs', 'status', 'likeness', 'validators', 'incomplete', 'data', 'shell', 'warc', 'change', 'before'],
  ['contentType', 'bytes', 'title', 'description', 'canonical', 'noindex', 'bodyHash'],
  ['links', 'unfollowed', 'dropped', 'signOut', 'surplus', 'assets', 'enqueued', 'sitemaps'],
);
