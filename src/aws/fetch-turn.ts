import { LRUCache } from 'lru-cache';
import { Memory } from '../engine/context.js';
import { createWeb, type OpenWeb } from '../engine/create-web.js';
import { endCrawl } from '../engine/loop/lifecycle.js';
import { takeTurn, type Worker } from '../engine/worker/turn.js';
import { type Counts, count } from '../model/counts.js';
import { InputError } from '../model/errors.js';
import { LIMITS } from '../model/limits.js';
import { usesBrowser } from '../model/options.js';
import { hasCode } from '../model/program.js';
import { RENDER_LIMITS } from '../render/limits.js';
import type { TurnMessage } from '../storage/ports.js';
import type { CrawlRow } from '../storage/rows.js';
import { recordsIn } from '../storage/segment.js';
import { readSecrets } from './secrets.js';
import type { Stack } from './stack.js';
import { FAIR_SHARE_MS, TIMING } from './timing.js';
import { wakeLoop } from './wake.js';

/** For the last commits, on a fraction of a core. */
const WIND_DOWN_MS = 45_000;
const SHORTEST_TURN_MS = 60_000;

const memories = new LRUCache<string, Memory>({ max: 2, memoMethod: () => new Memory() });

/** Works one turn, and is done by `deadline`. */
export async function fetchTurn(stack: Stack, message: TurnMessage, deadline: number): Promise<void> {
  const { ports, logger } = stack;
  const recall = new AbortController();
  const timing = { ...TIMING };
  const states: Counts = {};
  let web: OpenWeb | undefined;
  let run: number | undefined;
  let isStale = false;
  // One after another, so that none is left half done when Lambda freezes the process.
  let waking = Promise.resolve();
  function wake(): void {
    waking = waking.then(() => wakeLoop(stack, message.crawl));
  }

  const worker: Worker = {
    timing,
    leave: recall.signal,
    async equip(crawl) {
      run = crawl.run;
      timing.turnMs = Math.max(SHORTEST_TURN_MS, deadline - Date.now() - longestPageMs(stack, crawl) - WIND_DOWN_MS);
      web = await openWeb(stack, crawl);
      return { web, memory: memories.memo(crawl.id) };
    },
    onWorkShared: wake,
    onCommit(segment) {
      for (const { state } of recordsIn(segment)) count(states, state);
    },
  };
  // Turns are long, which saves ticks, but only while no other lane or crawl is waiting for a fetcher.
  const watch = setInterval(async () => {
    if (await ports.queue.hasBacklog().catch(() => true)) recall.abort();
  }, FAIR_SHARE_MS);
  try {
    isStale = !(await takeTurn(ports, message, worker));
    logger.info(isStale ? 'Turn is stale or taken over' : 'Turn ended', { ...message, ...states });
  } catch (error) {
    if (!(error instanceof InputError) || run === undefined) throw error;
    // The stack is set up wrongly, or the earlier crawl is gone. Every other fetcher would meet the same.
    await endCrawl(ports, message.crawl, run, { state: 'failed', reason: 'error', message: error.message });
  } finally {
    clearInterval(watch);
    if (!isStale) wake();
    await Promise.all([waking, web?.close()]);
    stack.publish({ PagesFetched: states.fetched ?? 0, PagesFailed: states.failed ?? 0 });
  }
}

function longestPageMs({ hooks }: Stack, { settings }: CrawlRow): number {
  const renderMs = usesBrowser(settings) ? Math.max(settings.timeoutMs, RENDER_LIMITS.pageMs) : 0;
  return settings.timeoutMs + renderMs + (hasCode(hooks) ? LIMITS.handlerMs : 0);
}

async function openWeb({ config, hooks }: Stack, crawl: CrawlRow): Promise<OpenWeb> {
  const { proxy = crawl.settings.proxy, headers } = await readSecrets(config);
  return createWeb({ ...crawl, settings: { ...crawl.settings, proxy } }, hooks, { originHeaders: headers });
}
