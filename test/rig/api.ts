import type { ExportStatus } from '../../src/api/exports.js';
import { ApiClient } from '../../src/client/client.js';
import { RemoteSource } from '../../src/client/remote-source.js';
import type { PageRecord } from '../../src/model/record.js';
import type { CrawlStatus } from '../../src/model/status.js';
import { StoredCrawl } from '../../src/results/stored-crawl.js';
import { until } from './time.js';

/** Posts a crawl to a stack's API, through the client that the command line uses. */
export async function postCrawl(apiUrl: string, body: object) {
  return crawlAt(apiUrl, (await new ApiClient(apiUrl).json<CrawlStatus>('POST', 'crawls', { body })).id);
}

export function crawlAt(apiUrl: string, id: string) {
  const client = new ApiClient(apiUrl);
  const stored = new StoredCrawl(new RemoteSource(client, id));
  return {
    id,
    stored,
    stop: () => client.send('POST', `crawls/${id}/stop`),
    resume: (changes = {}) => client.send('POST', `crawls/${id}/resume`, { body: changes }),
    page: (url: string) => client.json<{ body: string }>('GET', `crawls/${id}/page`, { query: { url } }),
    remove: () => client.send('DELETE', `crawls/${id}`),
    export: (body: object) => client.json<ExportStatus>('POST', `crawls/${id}/exports`, { body }),
    /** Waits until the export is no longer being written. */
    exported: (name: string) =>
      until(
        `the export ${name}`,
        async () => {
          const { exports } = await client.json<{ exports: ExportStatus[] }>('GET', `crawls/${id}/exports`);
          return exports.find((one) => one.name === name && one.state !== 'writing');
        },
        { everyMs: 200 },
      ),
    async ended(patience?: Parameters<typeof until>[2]) {
      await until('the crawl to end', async () => (await stored.status()).state !== 'running', patience);
      return stored.status();
    },
    async records() {
      const records: PageRecord[] = [];
      for await (const record of stored.records()) records.push(record);
      return records;
    },
  };
}
