import type { CrawlStatus } from '../model/status.js';
import { unmetConditionsOf } from '../results/outcome.js';

export const EXIT = { ok: 0, fault: 1, usage: 2, attention: 3, interrupted: 130 } as const;

export function exitCodeOf(status: CrawlStatus): number {
  const { state, reason, counts, waits } = status;
  if (state === 'running') return EXIT.ok;
  if (state === 'failed') return EXIT.fault;
  if (reason === 'requested' || reason === 'killed') return EXIT.interrupted;
  if (unmetConditionsOf(status).length > 0) return EXIT.attention;
  if (reason === 'max-duration') return EXIT.ok;
  if (state === 'stopped' || waits.some(({ givenUp }) => givenUp)) return EXIT.attention;
  return counts.fetched === 0 ? EXIT.fault : EXIT.ok;
}
