import type { VNode } from 'preact';
import type { PageRecord } from '../../model/record.js';
import type { CrawlStatus } from '../../model/status.js';
import type { PageChange } from '../../results/changes.js';

import { counted } from '../../results/figures.js';
import { Card, Empty } from '../parts/layout.js';
import type { Rows } from '../parts/table.js';
import { ChangeCounts, ChangeTable, Diff } from '../sections/changes.js';
import { PAGE_TONES, PageTable } from '../sections/pages.js';
import { crawlPath, pageQuery, type Query, withQuery } from './api.js';
import { Choice, OtherFilters, Search } from './filters.js';
import { recordsIn } from './findings.js';
import { useList, useResource } from './hooks.js';
import { crawlHref } from './router.js';
import { Loaded, Loading, ReadProblem } from './states.js';

type ListProps = { status: CrawlStatus; query: Query };

function Listing<T>(props: { path: string; field: string; table(rows: Rows<T>): VNode }): VNode {
  const list = useList<T>(props.path, props.field);
  const { rows, searched, isLoading, error } = list;
  return (
    <>
      {(rows.length > 0 || !(isLoading || error)) && props.table({ ...list, empty: 'No page fits.' })}
      {isLoading && <Loading>Looking{searched > 0 && ` past ${counted(searched, 'record')}`}…</Loading>}
      <ReadProblem error={error} />
    </>
  );
}

export function Pages({ status, query }: ListProps): VNode {
  const filtering = { path: crawlHref(status.id, 'pages'), query };
  const path = withQuery(crawlPath(status.id, '/pages'), query);
  return (
    <Card title="Pages" note={`${counted(recordsIn(status), 'record')} in all`}>
      <search class="buttons">
        <Search {...filtering} />
        <Choice {...filtering} name="state" all="Any state" choices={Object.keys(PAGE_TONES)} />
        <OtherFilters {...filtering} except={['q', 'state']} />
      </search>
      <Listing<PageRecord>
        key={path + status.endedAt}
        path={path}
        field="pages"
        table={(rows) => <PageTable {...rows} />}
      />
    </Card>
  );
}

export function StoredDiff({ id, url, pageKey }: { id: string; url: string; pageKey?: string }): VNode {
  const path = withQuery(crawlPath(id, '/changes'), { ...pageQuery(url, pageKey), diff: 'true' });
  return (
    <Loaded resource={useResource<{ changes: PageChange[] }>(path)}>
      {({ changes: [change] }) => (change ? <Diff change={change} /> : <Empty>It has not changed.</Empty>)}
    </Loaded>
  );
}

export function Changes({ status: { id, changes, endedAt }, query }: ListProps): VNode {
  if (!changes) return <Empty>This crawl has no earlier one to compare with. Repeat it to see what changes.</Empty>;
  const filtering = { path: crawlHref(id, 'changes'), query };
  const path = withQuery(crawlPath(id, '/changes'), query);
  const diffOf = ({ url, key }: PageChange): VNode => <StoredDiff id={id} url={url} pageKey={key} />;
  return (
    <>
      <Card title="Since the earlier crawl">
        <ChangeCounts changes={changes} />
      </Card>
      <Card title="Changes">
        <search class="buttons">
          <Search {...filtering} />
          <Choice {...filtering} name="change" all="Added, changed or removed" choices={Object.keys(changes)} />
        </search>
        <Listing<PageChange>
          key={path + endedAt}
          path={path}
          field="changes"
          table={(rows) => <ChangeTable {...rows} diffOf={diffOf} />}
        />
      </Card>
    </>
  );
}
