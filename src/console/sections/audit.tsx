import type { VNode } from 'preact';
import { number } from '../../results/figures.js';
import type { AuditResult, Duplicates } from '../../results/report/audit.js';
import type { ListedPage, Sample } from '../../results/report/listing.js';
import { Bars } from '../parts/charts.js';
import { Card } from '../parts/layout.js';
import { type Column, Table } from '../parts/table.js';
import { FirstAndMore, ofAll, Quoted, toneOfStatus, Url } from '../parts/text.js';
import { SIZE_COLUMN, TIME_COLUMN } from './pages.js';

const URL_COLUMN: Column<ListedPage> = { name: 'URL', cell: ({ url, key }) => <Url url={url} pageKey={key} /> };

const DUPLICATE_COLUMNS: Column<Duplicates>[] = [
  { name: 'Title', cell: ({ title }) => <Quoted text={title || '(none)'} /> },
  {
    name: 'Pages',
    cell: ({ first, count }) => (
      <FirstAndMore
        count={count}
        items={first.map((url) => (
          <li key={url}>
            <Url url={url} />
          </li>
        ))}
      />
    ),
  },
  { name: 'Count', kind: 'number', cell: ({ count }) => number(count) },
];

function DuplicatesCard(props: { title: string; groups: Sample<Duplicates>; pages: AuditResult['compared'] }): VNode {
  const { title, groups, pages } = props;
  const among = pages.count < pages.of ? `, among the first ${number(pages.count)} pages` : '';
  return (
    <Card title={title} note={ofAll(groups.first.length, groups.count) + among}>
      <Table columns={DUPLICATE_COLUMNS} rows={groups.first} first={10} />
    </Card>
  );
}

export function Audit({ findings }: { findings: AuditResult }): VNode {
  const codes = Object.entries(findings.statuses).map(([status, value]) => ({
    label: status,
    value,
    tone: toneOfStatus(Number(status)),
    filter: { status },
  }));
  return (
    <>
      <Card id="audit" title="Status codes">
        <Bars bars={codes} />
      </Card>
      <div class="row">
        <Card title="Slowest pages" half>
          <Table columns={[URL_COLUMN, TIME_COLUMN]} rows={findings.slowest} />
        </Card>
        <Card title="Largest pages" half>
          <Table columns={[URL_COLUMN, SIZE_COLUMN]} rows={findings.largest} />
        </Card>
      </div>
      <DuplicatesCard title="Duplicate titles" groups={findings.sameTitle} pages={findings.compared} />
      <DuplicatesCard title="Duplicate bodies" groups={findings.sameBody} pages={findings.compared} />
    </>
  );
}
