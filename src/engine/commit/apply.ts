import pMap from 'p-map';
import type { Counts } from '../../model/counts.js';
import { idOf, keyOf } from '../../model/request.js';
import { redirectLead } from '../../policy/redirects.js';
import { cookieKey, hostKey, workPartition } from '../../storage/keys.js';
import type { Key, Row } from '../../storage/ports.js';
import type { RecordLocation, UrlRow, Work } from '../../storage/rows.js';
import {
  type Expansion,
  type Head,
  type Result,
  readResult,
  replacesRecord,
  type Segment,
} from '../../storage/segment.js';
import { update } from '../../storage/table.js';
import type { Context } from '../context.js';
import type { Lease } from '../worker/lease.js';
import { Discovery } from './discover.js';
import { follow } from './follow.js';
import { runJob } from './jobs.js';
import { Ledger } from './ledger.js';
import { type Revision, revise } from './revise.js';

const AT_ONCE = { concurrency: 16 };

/**
 * Brings the table up to a committed segment, and returns the work rows that this added. A worker that takes over
 * runs it again from the start, so each step either sets absolute values or is guarded by the segment's number.
 * `seen` has the URL rows as the turn last read them, by id.
 */
export async function apply(
  context: Context,
  lease: Lease,
  { head, lines }: Segment,
  seen?: Map<string, Row<UrlRow>>,
): Promise<Row<Work>[]> {
  const { table, blobs, crawl, lane } = context;
  const { seq } = lease.lane;
  const discovery = new Discovery(context);
  const ledger = new Ledger(head);
  const revisions: Revision[] = [];
  const queued: Row<Work>[][] = [];

  function settle(line: Result | Expansion, changes: Partial<UrlRow>): void {
    const change = (url: UrlRow | undefined): UrlRow | undefined =>
      url && (url.seq ?? -1) < seq ? Object.assign({}, url, changes, { seq }) : undefined;
    revisions.push({ id: idOf(line.lead), change });
  }

  const expansions = lines.flatMap(({ line }) => (line.kind === 'expansion' ? line : []));
  const stored = new Map<Expansion, Result>(
    await pMap(expansions, async (line) => [line, await readResult(blobs, crawl.id, line.record)] as const, AT_ONCE),
  );
  for (const { line, place } of lines) {
    const page = line.kind === 'expansion' && stored.get(line);
    if (line.kind === 'job') {
      queued.push(await runJob(context, discovery, line.job));
      ledger.tally.moves++;
    } else if (line.kind === 'result') {
      const leftOut = replacesRecord(line) ? follow(context, discovery, line, line.lead) : undefined;
      settle(line, changesAfter(context, line, place, leftOut));
      ledger.addResult(line, leftOut);
    } else if (page) {
      const leftOut = follow(context, discovery, page, line.lead);
      settle(line, { expandedAt: line.lead.depth, leftOut, rejudge: undefined });
      ledger.addExpansion(line, leftOut);
    }
  }

  const { work, found } = await discovery.save(`${lane}/${seq}`);
  const guesses = seen && revisions.map(({ id }) => seen.get(id));
  const [followUps] = await Promise.all([revise(context, revisions, guesses), saveHosts(context, head, seq)]);
  ledger.tally.found = found;
  await lease.advance(ledger, lines.length);
  // Last of all, so that the depth loop, which reads rows and then counts, never misses a page in both.
  await table.delete(lines.map(({ line }) => ({ pk: workPartition(crawl.id, lane), sk: line.work })));
  return [...queued, work, followUps].flat();
}

function changesAfter({ rules }: Context, result: Result, record: RecordLocation, leftOut?: Counts): Partial<UrlRow> {
  const { lead, state, reason, attempts, failures, retryAt } = result;
  const tried = { attempts, failures, retryAt, triedRound: lead.round ?? 0, triedAt: result.startedAt };
  if (!replacesRecord(result)) return { ...tried, lastAttempt: state === 'pending' ? record : undefined };
  const target = result.location === undefined ? undefined : redirectLead(rules, result, lead);
  const redirect = target && { to: keyOf(target), cookies: result.cookies ?? 0 };
  const expandedAt = lead.depth;
  return Object.assign(tried, {
    state,
    reason,
    expandedAt,
    leftOut,
    record,
    redirect,
    lastAttempt: undefined,
    rejudge: undefined,
  });
}

async function saveHosts({ table, crawl }: Context, head: Head, seq: number): Promise<void> {
  const rows: [Key, object][] = [
    ...Object.entries(head.hosts).map(([host, value]): [Key, object] => [hostKey(crawl.id, host), value]),
    ...Object.entries(head.cookies).map(([domain, value]): [Key, object] => [cookieKey(crawl.id, domain), value]),
  ];
  await pMap(
    rows,
    ([key, value]) =>
      update<{ seq: number }>(table, key, (old) => (old && old.seq >= seq ? undefined : { ...value, seq })),
    { concurrency: 64 },
  );
}
