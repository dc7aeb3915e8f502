import type { VNode } from 'preact';
import type { CrawlStatus } from '../../model/status.js';
import { number } from '../../results/figures.js';
import { Logo } from '../parts/layout.js';
import { type Column, Table } from '../parts/table.js';
import { Badge, Time } from '../parts/text.js';
import { changeCount } from '../sections/changes.js';
import { Labels, nameOf, STATE_TONES } from '../sections/summary.js';
import { type Query, withQuery } from './api.js';
import { Choice } from './filters.js';
import { useResource } from './hooks.js';
import { crawlHref, useTitle } from './router.js';
import { Loaded } from './states.js';

type Listed = Pick<
  CrawlStatus,
  'id' | 'state' | 'reason' | 'seeds' | 'seedCount' | 'labels' | 'createdAt' | 'counts' | 'changes' | 'waits'
>;

const POLL_MS = { running: 2000, idle: 10_000 };
const PLAIN_REASONS = [undefined, 'complete', 'requested', 'error'];

function State({ crawl: { state, reason, waits } }: { crawl: Listed }): VNode {
  const cause = PLAIN_REASONS.includes(reason) ? waits[0]?.reason : reason;
  return <Badge tone={cause ? 'warn' : STATE_TONES[state]}>{cause ? `${state} · ${cause}` : state}</Badge>;
}

const COLUMNS: Column<Listed>[] = [
  {
    name: 'Crawl',
    cell: (crawl) => (
      <div class="named">
        <a href={crawlHref(crawl.id)}>
          <bdi dir="ltr">{nameOf(crawl)}</bdi>
        </a>
        <Labels labels={crawl.labels} />
      </div>
    ),
  },
  { name: 'State', kind: 'word', cell: (crawl) => <State crawl={crawl} /> },
  { name: 'Begun', kind: 'word', cell: ({ createdAt }) => <Time iso={createdAt} /> },
  { name: 'Pages', kind: 'number', cell: ({ counts }) => number(counts.fetched) },
  { name: 'Failed', kind: 'number', cell: ({ counts }) => number(counts.failed) },
  { name: 'Pending', kind: 'number', cell: ({ counts }) => number(counts.pending) },
  { name: 'Changes', kind: 'number', cell: ({ changes }) => changes && number(changeCount(changes)) },
];

function Welcome(): VNode {
  return (
    <section class="card welcome">
      <Logo />
      <h2>No crawls yet</h2>
      <p class="quiet">Give it a site's address, and watch the crawl spread level by level.</p>
      <a class="button primary" href="#/new">
        Start a crawl
      </a>
    </section>
  );
}

export function CrawlList({ query: { state, cursor } }: { query: Query }): VNode {
  useTitle('Crawls');
  const list = useResource<{ crawls: Listed[]; next?: string }>(withQuery('crawls', { state, cursor }), ({ crawls }) =>
    crawls.some(({ state }) => state === 'running') ? POLL_MS.running : POLL_MS.idle,
  );
  return (
    <>
      <div class="heading">
        <h1>Crawls</h1>
        <Choice path="#/" query={{ state }} name="state" all="Any state" choices={Object.keys(STATE_TONES)} />
      </div>
      <Loaded resource={list}>
        {({ crawls, next }) => {
          const rows = crawls.filter(({ reason }) => reason !== 'deleting');
          if (rows.length === 0 && !state && !cursor && !next) return <Welcome />;
          return (
            <section class="card">
              <Table columns={COLUMNS} rows={rows} empty="No crawl fits." />
              {next && <a href={withQuery('#/', { state, cursor: next })}>Older crawls</a>}
            </section>
          );
        }}
      </Loaded>
    </>
  );
}
