// Times one slow site on one fetcher and on eight, with the built Lambda bundles. docs/deploy.md has the figures.
import { parseArgs } from 'node:util';
import { CONFIG_VARIABLE } from '../src/aws/config.js';
import { credentialsOf } from '../test/rig/account.js';
import { postCrawl } from '../test/rig/api.js';
import { startEmulatedStack } from '../test/rig/emulated-stack.js';
import { startSites } from '../test/rig/sites.js';
import { StackTime } from '../test/rig/time.js';

const OPTIONS = { hostConcurrency: 64, concurrency: 8 };
const SHAPE = { hosts: 1, pageBytes: 10_000, navigationLinks: 60, contentLinks: 20, foreignShare: 0, latencyMs: 3000 };
const TARGET = 6;

/** The stack's clock runs as fast as brings this many pages a second of the machine's, which two cores keep up with. */
const PAGES_PER_SECOND = 60;

interface Run {
  seconds: number;
  'most requests at once': number;
}

async function crawlWith(fetchers: number, pages: number): Promise<Run> {
  const time = new StackTime((PAGES_PER_SECOND * SHAPE.latencyMs) / 1000 / (fetchers * OPTIONS.concurrency));
  const [sites, stack] = await Promise.all([startSites({ ...SHAPE, pages }, time), startEmulatedStack({}, time)]);
  try {
    // The construct takes no fewer than two, as Lambda's event source does not.
    for (const { environment } of stack.host.functions) {
      environment[CONFIG_VARIABLE] = JSON.stringify({ ...JSON.parse(environment[CONFIG_VARIABLE]), lanes: fetchers });
    }
    const crawl = await postCrawl(stack.apiUrl, { seeds: sites.seeds, ...OPTIONS });
    const { state, counts, durationMs } = await crawl.ended({ timeoutMs: 3_600_000, everyMs: 2000 });
    if (counts.fetched !== pages) throw new Error(`The crawl is ${state} after ${counts.fetched} pages`);
    return { seconds: Math.round(durationMs / 1000), 'most requests at once': sites.peakLoad() };
  } finally {
    await stack.close();
    sites.close();
  }
}

const { values } = parseArgs({ options: { pages: { type: 'string', default: '6000' } } });
Object.assign(process.env, credentialsOf('test', 'http://127.0.0.1:9'), { AWS_PROFILE: '' });

const pages = Number(values.pages);
const [eight, one] = [await crawlWith(8, pages), await crawlWith(1, pages)];
console.log(`${pages} pages of one host that answers in ${SHAPE.latencyMs} ms, on the stack's clock`);
console.table({ 'one fetcher': one, 'eight fetchers': eight });
const speedUp = one.seconds / eight.seconds;
const isMet = speedUp >= TARGET && eight['most requests at once'] <= OPTIONS.hostConcurrency;
console.log(
  `Eight are ${speedUp.toFixed(1)} times as fast, which ${isMet ? 'meets' : 'MISSES'} the target of ${TARGET}.`,
);
