import type { Counts } from '../../model/counts.js';
import { digest, keyOf } from '../../model/request.js';
import { redirectTarget } from '../../policy/redirects.js';
import { BLANK_ROW } from '../../storage/blanks.js';
import type { JobLine, Line } from '../../storage/lines.js';
import { replacesRecord } from '../../storage/lines.js';
import type { Counted, RecordLocation, UrlRow } from '../../storage/rows.js';
import { countedOf } from '../../storage/rows.js';
import type { Context } from '../context.js';

// What a line does to its URL's row, and to what the counts hold for that URL.

export type UrlLine = Exclude<Line, JobLine>;

const PENDING = countedOf({ state: 'pending' });

/** Errors that differ only in their numbers, URLs and quoted values are one group. */
const errorGroupOf = (message = ''): string =>
  digest(message.replace(/https?:\S+|"[^"]*"|(?<![:\d])\d+/g, '')).slice(0, 8);

export function countedAfter(line: UrlLine, leftOut: Counts | undefined): Counted {
  const was = countedOf(line.was);
  const expandedAt = line.request.depth;
  if (line.kind === 'expansion') return { ...was, expandedAt, leftOut };
  if (line.kind !== 'result') return line.kind === 'reset' && line.retracts ? PENDING : was;

  const { state, reason, change, shell } = line;
  const error = reason === 'handler' ? errorGroupOf(line.message) : undefined;
  const items = state === 'fetched' ? line.data?.length : undefined;
  const incomplete = line.incomplete ? true : undefined;
  if (replacesRecord(line))
    return { ...PENDING, state, reason, expandedAt, leftOut, items, error, shell, incomplete, change };
  if (!change) return { ...was, error };
  return { ...was, change, unreached: (line.request.role === 'unlinked' && change === 'unknown') || undefined };
}

export function settled({ rules }: Context, url: UrlRow, line: UrlLine, counted: Counted, at: RecordLocation): UrlRow {
  const row: UrlRow = Object.assign({ ...BLANK_ROW }, url, counted, { seq: at.seq });
  // A wider scope that came while the line was on its way still has to be judged.
  const rejudge = (url.rejudge && !url.role && rules.scopes.widens(line.request, url)) || undefined;
  switch (line.kind) {
    case 'expansion':
      return Object.assign(row, { rejudge });
    case 'move':
      return Object.assign(row, { slot: undefined, seq: undefined });
    case 'reset':
      if (line.retracts) Object.assign(row, { record: undefined, redirect: undefined, kept: undefined });
      return Object.assign(row, UNTRIED);
  }
  const { request, attempts, failures, retryAt, startedAt, confirmedAt } = line;
  const kept = (line.kept && line.location === undefined) || undefined;
  if (line.state === 'pending' && line.change) return Object.assign(row, { lastAttempt: at, kept, todo: undefined });

  Object.assign(row, { attempts, failures, retryAt, triedRound: request.round ?? 0, triedAt: startedAt });
  if (!replacesRecord(line)) return Object.assign(row, { lastAttempt: at, kept: undefined });
  const target = line.state === 'redirected' ? redirectTarget(rules, line, request) : undefined;
  const cookieAt = line.setsCookie && startedAt + (line.durationMs ?? 0);
  const redirect = target && { to: keyOf(target), cookieAt };
  return Object.assign(row, {
    record: at,
    redirect,
    rejudge,
    kept,
    confirmedAt,
    lastAttempt: undefined,
    todo: undefined,
  });
}

const UNTRIED: Partial<UrlRow> = {
  attempts: 0,
  failures: 0,
  triedRound: undefined,
  triedAt: undefined,
  retryAt: undefined,
  lastAttempt: undefined,
  todo: undefined,
};
