import pMap from 'p-map';
import type { Failure } from '../../model/failure.js';
import { urlKey } from '../../storage/keys.js';
import type { Row } from '../../storage/ports.js';
import type { UrlRow, Work } from '../../storage/rows.js';
import { improve } from '../commit/discover.js';
import { revise } from '../commit/revise.js';
import type { Context } from '../context.js';
import type { Hosts } from '../hosts/hosts.js';
import type { Web } from '../web.js';
import type { Backlog } from './backlog.js';
import type { Task } from './host-queue.js';
import { needsFetch, sameKey, workKey } from './work.js';

/**
 * Holds the claimed tasks against their URL rows. Those that are still called for become ready, and spare rows
 * are deleted. Returns rows to be claimed next.
 */
export async function vetClaimed(context: Context, web: Web, backlog: Backlog, hosts: Hosts): Promise<Row<Work>[]> {
  const { table, crawl } = context;
  const claimed = backlog.claimed.splice(0).filter((task) => backlog.holds(task));
  for (const task of claimed) if (task.row.value.job) task.stage = 'ready';
  const tasks = claimed.filter((task) => task.row.value.lead);
  hosts.unload((name) => backlog.queues.has(name));
  if (tasks.length === 0) return [];

  const [urls] = await Promise.all([readUrls(context, tasks), hosts.load(tasks.map((task) => task.group.queue.host))]);
  const added = await finishDiscoveries(context, tasks, urls);

  const spare: Task[] = [];
  async function vet(task: Task): Promise<void> {
    if (!backlog.holds(task)) return;
    const url = urls.get(task.id);
    if (!url || !sameKey(task.row, workKey(crawl, task.id, url.value))) return void spare.push(task);
    task.url = url;
    if (needsFetch(url.value)) task.refusal = refusalByNewRules(context, url.value) ?? (await web.screen?.(url.value));
    task.stage = 'ready';
  }
  await pMap(tasks, vet, { concurrency: 32 });

  await table.delete(spare.map((task) => task.row));
  return [...added, ...spare.flatMap((task) => (backlog.holds(task) ? backlog.release(task) : []))];
}

async function readUrls({ table, crawl }: Context, tasks: Task[]): Promise<Map<string, Row<UrlRow>>> {
  const rows = await table.get<UrlRow>(tasks.map(({ id }) => urlKey(crawl.id, id)));
  return new Map(rows.flatMap((row) => (row ? [[row.sk, row]] : [])));
}

/** A work row is ahead of its URL row if its writer died, or is still at it. Until that is mended it would look spare. */
async function finishDiscoveries(
  context: Context,
  tasks: Task[],
  urls: Map<string, Row<UrlRow>>,
): Promise<Row<Work>[]> {
  const ahead = tasks.filter(({ id, row }) => row.value.lead && improve(urls.get(id)?.value, row.value.lead));
  if (ahead.length === 0) return [];
  const revisions = ahead.map(({ id, row }) => ({
    id,
    change: (url: UrlRow | undefined) => row.value.lead && improve(url, row.value.lead),
  }));
  const added = await revise(context, revisions);
  for (const [id, row] of await readUrls(context, ahead)) urls.set(id, row);
  return added;
}

/** A resume may have narrowed the rules since the request was stored. */
function refusalByNewRules({ crawl, rules }: Context, url: UrlRow): Failure | undefined {
  const refusal = crawl.run > 0 ? rules.refusalOf(url) : undefined;
  return refusal && { ...refusal, skipped: true };
}
