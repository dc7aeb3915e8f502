import type { VNode } from 'preact';
import type { State } from '../../model/queued-url.js';
import { number, size } from '../../results/figures.js';
import type { ListedPage } from '../../results/report/listing.js';
import { type Column, type Rows, Table } from '../parts/table.js';
import { Badge, Quoted, type Tone, Url } from '../parts/text.js';

export const PAGE_TONES: Record<State, Tone> = {
  fetched: 'good',
  redirected: 'plain',
  failed: 'bad',
  skipped: 'warn',
  pending: 'plain',
};

export function PageState({ page: { state, status, reason } }: { page: ListedPage }): VNode {
  const cause = reason && reason !== 'http-status' ? reason : status;
  return <Badge tone={PAGE_TONES[state]}>{cause ? `${state} · ${cause}` : state}</Badge>;
}

export function PageName({ page }: { page: Pick<ListedPage, 'url' | 'key' | 'title'> }): VNode {
  return (
    <>
      <Url url={page.url} pageKey={page.key} />
      <Quoted text={page.title} />
    </>
  );
}

export const SIZE_COLUMN: Column<ListedPage> = {
  name: 'Size',
  kind: 'number',
  cell: ({ bytes }) => bytes !== undefined && size(bytes),
};

export const TIME_COLUMN: Column<ListedPage> = {
  name: 'Time',
  kind: 'number',
  cell: ({ durationMs }) => durationMs !== undefined && `${number(durationMs)} ms`,
};

const COLUMNS: Column<ListedPage>[] = [
  { name: 'Page', cell: (page) => <PageName page={page} /> },
  { name: 'State', kind: 'word', cell: (page) => <PageState page={page} /> },
  { name: 'Depth', kind: 'number', cell: ({ depth }) => depth },
  SIZE_COLUMN,
  TIME_COLUMN,
];

export const PageTable = (rows: Rows<ListedPage>): VNode => <Table columns={COLUMNS} {...rows} />;
