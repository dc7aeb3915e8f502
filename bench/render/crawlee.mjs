// Crawlee's PlaywrightCrawler at its quickest: the queue in memory, no ramp-up, no sessions, and pages appended to one file.
import { createWriteStream } from 'node:fs';
import { Configuration, LogLevel, log, PlaywrightCrawler } from '@crawlee/playwright';

const [url, tabs, selector, executablePath] = process.argv.slice(2);
const bodies = createWriteStream('bodies');
log.setLevel(LogLevel.OFF);

const crawler = new PlaywrightCrawler(
  {
    minConcurrency: Number(tabs),
    maxConcurrency: Number(tabs),
    useSessionPool: false,
    persistCookiesPerSession: false,
    browserPoolOptions: { useFingerprints: false },
    launchContext: { launchOptions: { executablePath } },
    async requestHandler({ page, enqueueLinks }) {
      await page.waitForSelector(selector);
      bodies.write(await page.content());
      await enqueueLinks();
    },
  },
  new Configuration({ persistStorage: false }),
);
const { requestsFinished } = await crawler.run([url]);
bodies.end();
console.log(requestsFinished);
