import { createApp } from '../../api/app.js';
import type { Backend } from '../../api/backend.js';
import { readBody } from '../../api/call.js';
import { problem } from '../../api/problem.js';
import { parseRunRequest } from '../../api/run-request.js';
import { DEFAULTS } from '../../model/options.js';
import type { Program } from '../../model/program.js';
import type { CrawlStatus } from '../../model/status.js';
import { systemClock } from '../../storage/ports.js';
import { type Folder, FolderSource } from '../folder.js';
import { LOCAL_LANES } from '../loop.js';
import { runLocally, type Storage } from '../run.js';
import { type Served, servedFrom } from './app.js';

/** Each refresh is a crawl with a new id. The console knows the latest by this one, so that its addresses last. */
const LATEST = 'latest';

const ONE_CRAWL = 'This folder is for its one crawl. For many, run ripplecrawl serve.';

/**
 * The folder of one crawl, which another process may be running. A resume or a repeat runs in this process, as
 * `crawl --resume` or `crawl --refresh` would.
 */
export function servedFromCrawlFolder(folder: Folder, onEnd: (status: CrawlStatus) => void): Served {
  const { path, table, blobs } = folder;
  const latest = (): FolderSource => new FolderSource(folder, folder.latest);
  const reply = (status: CrawlStatus, code = 200): Response =>
    Response.json({ ...status, id: LATEST }, { status: code });
  const closing = new AbortController();
  const runs: Promise<unknown>[] = [];

  /** Answers as soon as the crawl is under way. */
  function begin(program: Omit<Program, 'hooks'>, storage: Storage): Promise<Response> {
    return new Promise((resolve, reject) => {
      let hasBegun = false;
      function onProgress(status: CrawlStatus): void {
        if (!hasBegun) resolve(reply(status, 202));
        hasBegun = true;
      }
      const run = runLocally({ ...program, hooks: {} }, { ...storage, out: path, signal: closing.signal, onProgress });
      runs.push(run.then(onEnd, (error: unknown) => (hasBegun ? console.error(error) : reject(error))));
    });
  }

  // The routes that would launch or remove a crawl are answered below, and never reach this.
  const idle = async (): Promise<void> => {};
  const owner = { options: {}, maxCeiling: DEFAULTS.ceiling };
  const backend: Backend = { table, blobs, clock: systemClock, lanes: LOCAL_LANES, owner, launch: idle, remove: idle };
  const { host, api: rest } = servedFrom(backend, { name: path, onlyCrawl: LATEST, defaults: DEFAULTS });

  const api = createApp();
  api.get('/crawls/:id', async () => reply(await latest().status()));
  api.post('/crawls/:id/resume', async ({ req }) => {
    const { options, seeds, seedLists, retryFailed, exports } = parseRunRequest(await readBody(req), 'resume');
    if (exports?.length || seedLists.length > 0) return problem(400, 'exports and seedLists need ripplecrawl serve');
    return begin({ options, seeds }, { resume: true, retryFailed });
  });
  api.post('/crawls', async ({ req }) =>
    (await readBody(req)).since ? begin({ options: {}, seeds: [] }, { refresh: true }) : problem(403, ONE_CRAWL),
  );
  api.post('/seed-lists', () => problem(403, ONE_CRAWL));
  api.delete('/crawls/:id', () => problem(403, 'To delete this crawl, remove its folder.'));
  api.all('*', ({ req }) =>
    rest.fetch(new Request(req.url.replace(`/crawls/${LATEST}/`, `/crawls/${folder.latest}/`), req.raw)),
  );

  async function close(): Promise<void> {
    closing.abort();
    await Promise.all(runs);
    await folder.close();
  }
  return { host, api, sourceOf: async () => latest(), close };
}
