import type { VNode } from 'preact';
import { type ConsoleHost, whereaboutsAt } from '../../local/serve/host.js';
import type { CrawlStatus } from '../../model/status.js';
import type { Rate } from '../../results/report/timeline.js';
import { Progress, Settings } from '../sections/progress.js';
import { Damage, Notices, Totals } from '../sections/summary.js';
import { isSmall, useFindings } from './findings.js';

export function Overview(props: { host: ConsoleHost; status: CrawlStatus; liveRate?: Rate }): VNode {
  const { host, status, liveRate } = props;
  const version = isSmall(status) ? status.endedAt : undefined;
  const links = useFindings(status.id, 'links', version).value?.findings;
  const audit = useFindings(status.id, 'audit', version).value?.findings;
  const whereabouts = whereaboutsAt(host, status.id, new URL('.', location.href).href);
  return (
    <>
      <Damage files={links?.damaged ?? []} />
      <Notices status={status} whereabouts={whereabouts} isLive />
      <Totals status={status} brokenLinks={links?.faults.count} rate={liveRate?.pagesPerSecond.at(-1)} />
      <Progress status={status} rate={liveRate ?? audit?.rate} />
      <Settings status={status} />
    </>
  );
}
