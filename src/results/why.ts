import type { Failure } from '../model/failure.js';
import type { PageRecord } from '../model/record.js';
import { type CrawlRequest, keyOf } from '../model/request.js';
import type { CrawlStatus } from '../model/status.js';
import { paramDropper } from '../policy/drop-params.js';
import { depthRefusal, judgeRedirect, type LinkPolicy, linkJudge } from '../policy/link-policy.js';
import { Rules } from '../policy/rules.js';
import type { PastAttempt } from '../storage/lines.js';
import { attemptsOf } from '../storage/lines.js';
import { toRecord } from './record.js';
import { batchesOf, type CrawlSource, type Entry } from './source.js';

export interface Explanation {
  url: string;
  /** Absent if the crawl did not take the URL in. */
  record?: PageRecord;
  /** From a seed to the URL, or else to the nearest page that names it. Empty if no page does. */
  chain: PageRecord[];
  attempts: PastAttempt[];
  /** Why it is not among the fetched pages. */
  reason?: string;
  message?: string;
}

const NOT_LINKED: Failure = { reason: 'not-linked', message: 'No stored page links to it' };

export async function explain(source: CrawlSource, wanted: CrawlRequest, signal?: AbortSignal): Promise<Explanation> {
  const status = await source.status();
  const url = paramDropper(status.options.dropParams)(wanted.url);
  const key = keyOf(wanted);
  const known = (await source.find(key)) ?? (key === url ? undefined : await source.find(url));
  const { entry, refusal } = known ? { entry: known, refusal: undefined } : await search(source, status, url, signal);
  const chain = entry ? await chainTo(source, entry) : [];
  if (!entry || refusal) return { url, chain, attempts: [], ...(refusal ?? NOT_LINKED) };
  const record = toRecord(entry.request, entry.result);
  const { reason, message } = record.state === 'pending' ? whyPending(status) : record;
  return { url: record.url, record, chain, attempts: entry.result ? attemptsOf(entry.result) : [], reason, message };
}

function whyPending({ state, reason, options }: CrawlStatus): Failure {
  if (state === 'running') return { reason: 'pending', message: 'The crawl has not come to it yet' };
  if (reason === 'max-pages') return { reason, message: `The limit of ${options.maxPages} pages was met first` };
  if (reason === 'ceiling') return { reason, message: `The ceiling of ${options.ceiling} requests was met first` };
  if (reason === 'complete') return { reason: 'too-deep', message: `The depth limit is now ${options.maxDepth}` };
  return { reason: 'pending', message: `The crawl ${state} before it came to it` };
}

/** Links that were left out have no row, so this reads every page's links. It also finds a request with its own key. */
async function search(
  source: CrawlSource,
  { options: settings }: CrawlStatus,
  url: string,
  signal?: AbortSignal,
): Promise<{ entry?: Entry; refusal?: Failure }> {
  const policy = { rules: new Rules(settings), settings };
  let nearest: { entry: Entry; refusal: Failure } | undefined;
  const wanted = (entry: Entry): boolean => entry.request.url === url || namesUrl(entry, url);
  for await (const entries of batchesOf(source, { wanted, signal })) {
    for (const entry of entries) {
      if (entry.request.url === url) return { entry };
      const refusal = entry.request.depth < (nearest?.entry.request.depth ?? Infinity) && refusalOn(policy, entry, url);
      if (refusal) nearest = { entry, refusal };
    }
  }
  return nearest ?? {};
}

const namesUrl = ({ result }: Entry, url: string): boolean =>
  Boolean(
    result?.location === url ||
      result?.links?.includes(url) ||
      result?.enqueued?.some((request) => request.url === url),
  );

function refusalOn(policy: LinkPolicy, { request, result }: Entry, url: string): Failure | undefined {
  if (result?.location === url) return judgeRedirect(policy, result, request).refusal;
  if (result?.enqueued?.some((request) => request.url === url)) return depthRefusal(policy, request);
  return result?.links?.includes(url) ? linkJudge(policy, result, request)(url) : undefined;
}

async function chainTo(source: CrawlSource, last: Entry): Promise<PageRecord[]> {
  const chain = new Map<string, PageRecord>();
  for (let entry: Entry | undefined = last; entry && !chain.has(keyOf(entry.request)); ) {
    const { request, result }: Entry = entry;
    chain.set(keyOf(request), toRecord(request, result));
    entry = request.parent === undefined ? undefined : await source.find(request.parentKey ?? request.parent);
  }
  return [...chain.values()].reverse();
}
