import { randomUUID } from 'node:crypto';
import type { ThirdPartyRow } from '../../storage/host-rows.js';
import { thirdPartyKey } from '../../storage/keys.js';
import { update } from '../../storage/table.js';
import { Alarm } from '../alarm.js';
import type { Context } from '../context.js';

const POLL_MS = 100;

/**
 * Rendered pages in every lane may load from one host of another domain, such as a CDN. So the lanes count their
 * requests to it in one row, and together keep to `hostConcurrency` and to `gapMs` between starts.
 */
export async function withSharedPace<T>(
  { table, clock, crawl }: Pick<Context, 'table' | 'clock' | 'crawl'>,
  { name, gapMs }: { name: string; gapMs: number },
  signal: AbortSignal,
  send: () => Promise<T>,
): Promise<T> {
  const { hostConcurrency, timeoutMs } = crawl.settings;
  const key = thirdPartyKey(crawl.id, name);
  const id = randomUUID();

  function join(row: ThirdPartyRow = { nextAt: 0, open: {} }): ThirdPartyRow | undefined {
    const now = clock.now();
    const open = Object.entries(row.open).filter(([, until]) => until > now);
    if (id in row.open || open.length >= hostConcurrency || row.nextAt > now) return undefined;
    return { nextAt: now + gapMs, open: { ...Object.fromEntries(open), [id]: now + timeoutMs } };
  }

  function leave(row?: ThirdPartyRow): ThirdPartyRow | undefined {
    const { [id]: own, ...open } = row?.open ?? {};
    return row && own ? { ...row, open } : undefined;
  }

  for (;;) {
    signal.throwIfAborted();
    const row = await update(table, key, join);
    if (row?.open[id]) return send().finally(() => update(table, key, leave));
    await new Alarm(clock).sleep(clock.now() + POLL_MS);
  }
}
