import { useMemo, useRef } from 'preact/hooks';
import type { CrawlStatus } from '../../model/status.js';
import type { Rate } from '../../results/report/timeline.js';

const MOST_SAMPLES = 120;
/** Pages are counted a segment at a time, so the rate between two looks would jump about. */
const SMOOTHED_OVER = 3;

/** The rate of the present run, for as long as it has been watched. It goes by the crawl's own clock. */
export function useLiveRate(status: CrawlStatus | undefined): Rate | undefined {
  const samples = useRef<{ ms: number; pages: number }[]>([]);
  return useMemo(() => {
    if (status?.state !== 'running') {
      samples.current = [];
      return undefined;
    }
    const { durationMs: ms, counts } = status;
    const all = [...samples.current.filter((sample) => sample.ms < ms), { ms, pages: counts.fetched }];
    samples.current = all.slice(-MOST_SAMPLES);
    const pagesPerSecond = all.slice(1).map((sample, before) => {
      const earlier = all[Math.max(0, before + 1 - SMOOTHED_OVER)] ?? sample;
      return Math.max(0, (1000 * (sample.pages - earlier.pages)) / (sample.ms - earlier.ms));
    });
    const to = Date.now();
    return { from: to - (ms - (all[1]?.ms ?? ms)), to, pagesPerSecond };
  }, [status]);
}
