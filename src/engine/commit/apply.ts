import pMap from 'p-map';
import type { Counts } from '../../model/counts.js';
import { count } from '../../model/counts.js';
import { idOf } from '../../model/request.js';
import { hostOf } from '../../model/url.js';
import type { HostRow } from '../../storage/host-rows.js';
import { hostKey, laneOf, pad } from '../../storage/keys.js';
import type { Expansion, Head, Result, Segment } from '../../storage/lines.js';
import { replacesRecord } from '../../storage/lines.js';
import type { Row } from '../../storage/ports.js';
import type { UrlRow } from '../../storage/rows.js';
import { readResult, unlessDamaged } from '../../storage/segment.js';
import { update } from '../../storage/table.js';
import type { Context } from '../context.js';
import type { Added } from '../frontier/chunks.js';
import { dueJobQueue } from '../frontier/queues.js';
import { slotIn } from '../hosts/spread.js';
import { addGatesJob } from '../jobs/gates.js';
import { runJob } from '../jobs/run-job.js';
import type { Lease } from '../worker/lease.js';
import { Discovery } from './discovery.js';
import type { Commit } from './follow.js';
import { follow } from './follow.js';
import { Ledger } from './ledger.js';
import type { Revision } from './revisions.js';
import { Revisions } from './revisions.js';
import { countedAfter, settled } from './settle.js';

/**
 * Brings the table up to a committed segment. A worker that takes over runs this again from the start, so each step
 * either only ever improves a row, or is guarded by the segment's number. `seen` has the URL rows as the turn last
 * read them, by id, and is absent in a replay.
 */
export async function apply(
  context: Context,
  lease: Lease,
  { head, lines }: Segment,
  seen?: Map<string, Row<UrlRow>>,
): Promise<Added> {
  const { crawl, lane, clock } = context;
  const { seq } = lease.lane;
  const revisions = new Revisions(context, `${pad(seq, 8)}.${lane}`, !seen);
  const commit: Commit = { context, revisions, discovery: new Discovery(context, revisions) };
  const ledger = new Ledger(head);

  const leftOuts = await followAll(commit, lines);
  for (const [i, { line, location }] of lines.entries()) {
    if (line.kind === 'job') {
      await runJob(commit, line.job);
      ledger.tally.moves++;
      continue;
    }
    const id = idOf(line.request);
    if (line.isAhead) commit.discovery.add(line.request, 'ahead');
    const counted = countedAfter(line, leftOuts[i]);
    const isDue = (url: UrlRow): boolean =>
      (url.seq ?? -1) < seq && laneOf(hostOf(url.url), crawl.lanes, url.slot) === lane;
    const settle: Revision = (url) => (url && isDue(url) ? settled(context, url, line, counted, location) : undefined);
    revisions.revise(id, settle, { row: seen?.get(id), requeue: true });
    ledger.add(line, counted);
    if (line.kind === 'result' && line.setsCookie && line.request.hops) addGatesJob(commit);
  }
  for (const { host, job } of head.jobs ?? []) {
    revisions.addJob(dueJobQueue(lane, clock.now(), host), job);
  }
  for (const id of head.spoiled?.ids ?? []) revisions.revise(id, (url) => spoil(url, head.spoiled?.at ?? 0));

  const [added] = await Promise.all([revisions.save(), saveHosts(context, head, seq)]);
  ledger.tally.found = commit.discovery.finish();
  await lease.advance(ledger, lines.filter(({ line }) => line.kind === 'result').length);
  return added;
}

/** Returns, for each line, how many links its page left out. */
async function followAll(commit: Commit, lines: Segment['lines']): Promise<(Counts | undefined)[]> {
  const { blobs, crawl } = commit.context;
  const expansions = lines.flatMap(({ line }) => (line.kind === 'expansion' ? line : []));
  const read = ({ record }: Expansion): Promise<Result | undefined> =>
    readResult(blobs, crawl.id, record).catch(unlessDamaged);
  const stored = await pMap(expansions, read, { concurrency: 16 });

  const all = lines.map(({ line, location }) => {
    if (line.kind !== 'result' && line.kind !== 'expansion') return undefined;
    const { request: from, defers, spreads } = line;
    const page = line.kind === 'expansion' ? stored.shift() : replacesRecord(line) ? line : undefined;
    // Only the site can tell again what a damaged file held.
    if (!page && line.kind === 'expansion') commit.discovery.add({ ...from, round: (from.round ?? 0) + 1 }, 'forced');
    const record = line.kind === 'expansion' ? line.record : location;
    return page && follow(commit, { page, record, from, defers, spreads });
  });
  const unknown = await commit.discovery.unknownAmong(
    all.flatMap((one) => one?.unlessKnown.map(({ url }) => url) ?? []),
  );
  return all.map((leftOut) => {
    for (const { url, reason } of leftOut?.unlessKnown ?? [])
      if (leftOut && unknown.has(url)) count(leftOut.counts, reason);
    return leftOut && Object.keys(leftOut.counts).length > 0 ? leftOut.counts : undefined;
  });
}

function spoil(url: UrlRow | undefined, before: number): UrlRow | undefined {
  return url?.triedAt !== undefined && url.triedAt <= before && !url.todo ? { ...url, todo: 'reset' } : undefined;
}

async function saveHosts({ table, crawl, lane }: Context, head: Head, seq: number): Promise<void> {
  const save = ([host, state]: [string, Omit<HostRow, 'seq'>]): Promise<unknown> =>
    update<HostRow>(table, hostKey(crawl.id, host, slotIn(crawl, lane, host)), (old) =>
      old && old.seq >= seq ? undefined : { ...state, seq },
    );
  await pMap(Object.entries(head.hosts), save, { concurrency: 64 });
}
