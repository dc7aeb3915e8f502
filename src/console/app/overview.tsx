import type { VNode } from 'preact';
import { type ConsoleHost, whereaboutsAt } from '../../local/serve/host.js';
import type { CrawlStatus } from '../../model/status.js';
import type { Rate } from '../../results/report/timeline.js';
import { Progress, Settings } from '../sections/progress.js';
import { Damage, Notices, Totals } from '../sections/summary.js';
import { isSmall, useFindings } from './findings.js';

export function Overview(props: { host: ConsoleHost; status: CrawlStatus; liveRate?: Rate }): VNode {
  const { host, status, liveRate } = props;
  const { findings } = useFindings(status.id, isSmall(status) ? status.endedAt : undefined).value ?? {};
  const whereabouts = whereaboutsAt(host, status.id, new URL('.', location.href).href);
  return (
    <>
      <Damage files={findings?.damaged ?? []} />
      <Notices status={status} whereabouts={whereabouts} isLive />
      <Totals status={status} brokenLinks={findings?.faults.count} rate={liveRate?.pagesPerSecond.at(-1)} />
      <Progress status={status} rate={liveRate ?? findings?.rate} />
      <Settings status={status} />
    </>
  );
}
