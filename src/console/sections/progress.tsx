import type { VNode } from 'preact';
import { sum } from '../../model/counts.js';
import type { CrawlStatus, HostWait } from '../../model/status.js';
import { byCount, dollars, duration, number } from '../../results/figures.js';
import { TROUBLES } from '../../results/outcome.js';
import type { Rate } from '../../results/report/timeline.js';
import { type Bar, Bars, RateChart, Ripples } from '../parts/charts.js';
import { Card, Empty, Facts } from '../parts/layout.js';
import { type Column, Table } from '../parts/table.js';
import { Badge, capitalized, Filtered, ofAll, Time } from '../parts/text.js';

// The cards that need only a crawl's status, and so can follow a running crawl.

type StatusProps = { status: CrawlStatus };

const MOST_LEVELS = 12;

/** A deep crawl has several levels to a bar. */
function levelBars({ levels: begun, state, depth: openDepth }: CrawlStatus): Bar[] {
  const levels = state === 'running' ? begun : begun.slice(0, begun.findLastIndex(({ pages }) => pages > 0) + 1);
  const step = Math.ceil(levels.length / MOST_LEVELS);
  return Array.from({ length: Math.ceil(levels.length / step) }, (_, bar) => {
    const some = levels.slice(bar * step, (bar + 1) * step);
    const [first, last] = [some[0]?.depth, some.at(-1)?.depth];
    const isOpen = state === 'running' && some.some(({ depth }) => depth === openDepth);
    return {
      label: first === last ? `Depth ${first}` : `${first} to ${last}`,
      value: sum(some.map(({ pages }) => pages)),
      tone: isOpen ? 'live' : undefined,
      note: isOpen ? 'open' : duration(sum(some.map(({ durationMs }) => durationMs))),
      filter: first === last ? { depth: String(first) } : undefined,
    };
  });
}

function Levels({ status }: StatusProps): VNode {
  const bars = levelBars(status);
  return (
    <Card title="Levels" note="pages by their distance from a seed" half>
      {bars.length === 0 ? (
        <Empty>No page has been fetched.</Empty>
      ) : (
        <div class="levels">
          <Ripples pages={bars.map(({ value }) => value)} isSpreading={status.state === 'running'} />
          <Bars bars={bars} />
        </div>
      )}
    </Card>
  );
}

type HostLine = CrawlStatus['hosts'][number] & { wait?: HostWait };

function Wait({ wait: { givenUp, reason, since, message } }: { wait: HostWait }): VNode {
  return (
    <div class="quiet">
      <Badge tone={givenUp ? 'bad' : 'warn'}>{givenUp ? 'Given up' : 'Waiting'}</Badge> It {TROUBLES[reason]}, since{' '}
      <Time iso={since} />: {message}
    </div>
  );
}

const HOST_COLUMNS: Column<HostLine>[] = [
  {
    name: 'Host',
    cell: ({ host, wait }) => (
      <>
        <Filtered by={{ host }}>{host}</Filtered>
        {wait && <Wait wait={wait} />}
      </>
    ),
  },
  ...(['requests', 'fetched', 'redirected', 'failed', 'skipped'] as const).map(
    (name): Column<HostLine> => ({ name: capitalized(name), kind: 'number', cell: (host) => number(host[name] ?? 0) }),
  ),
];

/** Those that the crawl waits for come first, even if they are not among the busiest. */
function Hosts({ status: { hosts, hostCount, waits } }: StatusProps): VNode {
  const rows = [
    ...waits.map((wait) => ({ ...hosts.find(({ host }) => host === wait.host), host: wait.host, wait })),
    ...hosts.filter(({ host }) => !waits.some((wait) => wait.host === host)),
  ];
  return (
    <Card title="Hosts" note={ofAll(rows.length, Math.max(rows.length, hostCount))}>
      <Table columns={HOST_COLUMNS} rows={rows} first={10} empty="No host has been asked." />
    </Card>
  );
}

const UNITS: Record<string, string> = {
  lambdaGbSeconds: 'Lambda GB-seconds',
  lambdaX86GbSeconds: 'Lambda GB-seconds on x86',
  lambdaCalls: 'Lambda calls',
  writeUnits: 'DynamoDB write units',
  readUnits: 'DynamoDB read units',
  s3Puts: 'S3 writes',
  s3Gets: 'S3 reads',
  sqsRequests: 'SQS requests',
  transitions: 'State transitions',
};

function Cost({ status: { usage, estimatedCostUsd } }: StatusProps): VNode | null {
  if (estimatedCostUsd === undefined) return null;
  const used = Object.entries(usage).map(([unit, amount]) => [UNITS[unit] ?? unit, number(amount)]);
  return (
    <Card title="Cost" note={`${dollars(estimatedCostUsd)}, without storage, logs or data transfer`}>
      <Facts facts={Object.fromEntries(used)} />
    </Card>
  );
}

export function Progress({ status, rate }: StatusProps & { rate?: Rate }): VNode {
  const reasons = byCount(status.reasons).map(
    ([reason, value]): Bar => ({ label: reason, value, tone: 'warn', filter: { reason } }),
  );
  const leftOut = byCount(status.leftOut).map(([label, value]): Bar => ({ label, value, tone: 'plain' }));
  return (
    <>
      <div class="row">
        <Levels status={status} />
        {rate && (
          <Card title="Rate" note="pages a second" half>
            <RateChart rate={rate} />
          </Card>
        )}
      </div>
      <div class="row">
        <Card title="Failed or skipped" note="by reason" half>
          <Bars bars={reasons} />
        </Card>
        <Card title="Links left out" note="by reason" half>
          <Bars bars={leftOut} />
        </Card>
      </div>
      <Hosts status={status} />
      <Cost status={status} />
    </>
  );
}

export function Settings({ status: { options } }: StatusProps): VNode {
  const shown = Object.entries(options).map(([name, value]) => [
    name,
    typeof value === 'string' ? value : JSON.stringify(value),
  ]);
  return (
    <details class="card">
      <summary>Options</summary>
      <Facts facts={Object.fromEntries(shown)} />
    </details>
  );
}
