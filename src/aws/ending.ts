import { EventBridgeClient, PutEventsCommand } from '@aws-sdk/client-eventbridge';
import { endCrawl } from '../engine/loop/lifecycle.js';
import { pricedStatus } from '../results/cost.js';
import { findCrawl } from '../storage/crawls.js';
import { CLIENT_OPTIONS } from './clients.js';
import { CRAWL_ENDED, EVENT_SOURCE, type Loop } from './config.js';
import { persist } from './persist.js';
import type { Stack } from './stack.js';

const client = new EventBridgeClient(CLIENT_OPTIONS);

/** Tells EventBridge and the crawler module that a run is over. If either fails, the step is run again. */
export async function announce({ config, ports, hooks, logger }: Stack, loop: Loop): Promise<void> {
  const stored = (await findCrawl(ports.table, loop.crawl))?.value;
  // A resume may have come first.
  const crawl = stored && stored.run !== loop.run ? { ...stored, ...stored.lastRun } : stored;
  if (!crawl?.ended || crawl.run !== loop.run) return;
  const status = await pricedStatus(ports, crawl);
  const { id, state, reason, message, labels, seeds, counts, durationMs, estimatedCostUsd } = status;
  const detail = {
    stack: config.name,
    id,
    state,
    reason,
    message,
    labels,
    seeds,
    counts,
    durationMs,
    estimatedCostUsd,
  };
  const entry = { Source: EVENT_SOURCE, DetailType: CRAWL_ENDED, Detail: JSON.stringify(detail) };
  await persist('The event', [entry], async (Entries) => {
    const { FailedEntryCount } = await client.send(new PutEventsCommand({ Entries }));
    return FailedEntryCount ? Entries : [];
  });
  logger.info('Crawl ended', { crawl: id, state, reason, ...counts });
  await hooks.onEnd?.(status);
}

/** Ends a run whose execution is gone, so that its status says so and it can be resumed. */
export async function fail(stack: Stack, loop: Loop, message: string): Promise<void> {
  const crawl = (await findCrawl(stack.ports.table, loop.crawl))?.value;
  if (!crawl || crawl.ended || crawl.run !== loop.run) return;
  await endCrawl(stack.ports, crawl.id, crawl.run, { state: 'failed', reason: 'error', message });
  await announce(stack, loop);
}
