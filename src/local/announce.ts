import type { ExportStatus } from '../api/exports.js';
import type { Hooks } from '../model/definition.js';
import type { CrawlStatus } from '../model/status.js';
import { endEventOf } from '../results/end-event.js';
import type { CrawlRow } from '../storage/rows.js';

/** Tells the webhook and the crawler module that a run is over. The status that it returns says if the webhook failed. */
export async function announce(
  crawl: CrawlRow,
  status: CrawlStatus,
  { hooks, exports }: { hooks?: Hooks; exports?: ExportStatus[] },
): Promise<CrawlStatus> {
  const event = { ...endEventOf(status), exports };
  const webhookError =
    crawl.settings.webhook && (await (await import('../results/webhook.js')).postWebhook(crawl, event));
  await hooks?.onEnd?.(status);
  return webhookError ? { ...status, webhookError } : status;
}
