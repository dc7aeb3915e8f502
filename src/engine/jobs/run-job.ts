import type { Job } from '../../storage/rows.js';
import { readResult, unlessDamaged } from '../../storage/segment.js';
import type { Commit } from '../commit/follow.js';
import { followLinks } from '../commit/follow.js';
import { passGatesAgain } from './gates.js';
import { migrate } from './migrate.js';
import { rescan } from './rescan.js';
import { plantSeeds } from './seeds.js';
import { unpark } from './unpark.js';
import { sampleUnreached, sweepUnreached } from './unreached.js';

/** Does a job as part of its segment's commit. Doing it twice changes nothing. */
export async function runJob(commit: Commit, job: Job): Promise<void> {
  switch (job.kind) {
    case 'seeds':
      return plantSeeds(commit, job);
    case 'links':
      return followRest(commit, job);
    case 'rescan':
      return rescan(commit, job);
    case 'gates':
      return passGatesAgain(commit, job);
    case 'sample':
      return sampleUnreached(commit, job);
    case 'sweep':
      return sweepUnreached(commit, job);
    case 'migrate':
      return migrate(commit, job);
    case 'unpark':
      return unpark(commit, job);
    case 'check':
      // It only kept the crawl from ending while its host was in doubt.
      return;
  }
}

async function followRest(commit: Commit, job: Job & { kind: 'links' }): Promise<void> {
  const { blobs, crawl } = commit.context;
  const page = await readResult(blobs, crawl.id, job.record).catch(unlessDamaged);
  if (page) followLinks(commit, { ...job, page }, job.start);
}
