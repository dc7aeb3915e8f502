import { EventBridgeClient, PutEventsCommand } from '@aws-sdk/client-eventbridge';
import { endCrawl } from '../engine/loop/lifecycle.js';
import { pricedStatus } from '../results/cost.js';
import { endEventOf } from '../results/end-event.js';
import { findCrawl } from '../storage/crawls.js';
import { retryRefused } from './batches.js';
import { CLIENT_OPTIONS } from './clients.js';
import { CRAWL_ENDED, EVENT_SOURCE, type Loop } from './config.js';
import type { Stack } from './stack.js';

const client = new EventBridgeClient(CLIENT_OPTIONS);

/** Tells EventBridge, the webhook and the crawler module that a run is over. A fault has the step run again. */
export async function announce(stack: Stack, loop: Loop): Promise<void> {
  const { config, ports, hooks, logger } = stack;
  const stored = (await findCrawl(ports.table, loop.crawl))?.value;
  // A resume may have come first.
  const crawl = stored && stored.run !== loop.run ? { ...stored, ...stored.lastRun } : stored;
  if (!crawl?.ended || crawl.run !== loop.run) return;
  const status = await pricedStatus(ports, crawl);
  const event = { stack: config.name, ...endEventOf(status), exports: await stack.exports.statuses(loop) };
  const entry = { Source: EVENT_SOURCE, DetailType: CRAWL_ENDED, Detail: JSON.stringify(event) };
  await retryRefused('The event', [entry], async (Entries) => {
    const { FailedEntryCount } = await client.send(new PutEventsCommand({ Entries }));
    return FailedEntryCount ? Entries : [];
  });
  const { id, state, reason, counts } = status;
  logger.info('Crawl ended', { crawl: id, state, reason, ...counts });
  if (crawl.settings.webhook) {
    const { postWebhook } = await import('../results/webhook.js');
    const refusal = await postWebhook(crawl, event);
    if (refusal) logger.warn(refusal, { crawl: id });
  }
  await hooks.onEnd?.(status);
}

/** Ends a run, or exports, whose execution is gone, so that their status says so and they can be begun again. */
export async function fail(stack: Stack, loop: Loop, message: string): Promise<void> {
  const hadExports = await stack.exports.fail(loop, message);
  const crawl = (await findCrawl(stack.ports.table, loop.crawl))?.value;
  if (!crawl || crawl.run !== loop.run) return;
  await endCrawl(stack.ports, crawl.id, crawl.run, { state: 'failed', reason: 'error', message });
  if (!crawl.ended || hadExports || loop.next === 'export') await announce(stack, loop);
}
