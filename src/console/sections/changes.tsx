import type { ComponentChildren, VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { Change } from '../../model/record.js';
import type { PageChange } from '../../results/changes.js';
import { Bars } from '../parts/charts.js';
import { Empty } from '../parts/layout.js';
import { type Column, type Rows, Table } from '../parts/table.js';
import { Badge, type Tone } from '../parts/text.js';
import { PageName } from './pages.js';

const TONES: Record<Change, Tone> = {
  added: 'good',
  changed: 'warn',
  removed: 'bad',
  unknown: 'plain',
  unchanged: 'plain',
};

const LINE_CLASSES: Record<string, string> = { '+': 'good', '-': 'bad', '@': 'quiet' };

export const changeCount = ({ added, changed, removed }: Record<Change, number>): number => added + changed + removed;

export const ChangeBadge = ({ change }: { change: Change }): VNode => <Badge tone={TONES[change]}>{change}</Badge>;

export function ChangeCounts({ changes }: { changes: Record<Change, number> }): VNode {
  const kinds = Object.keys(TONES) as Change[];
  return <Bars bars={kinds.map((label) => ({ label, value: changes[label], tone: TONES[label] }))} />;
}

const json = (value: unknown): ComponentChildren => value !== undefined && <code>{JSON.stringify(value)}</code>;

const FIELD_COLUMNS: Column<NonNullable<PageChange['fields']>[number]>[] = [
  { name: 'Field', cell: ({ path }) => path },
  { name: 'Before', cell: ({ before }) => json(before) },
  { name: 'After', cell: ({ after }) => json(after) },
];

export function Diff({ change: { diff = '', fields = [], fault } }: { change: PageChange }): VNode {
  // What comes before the first hunk only names the page.
  const lines = diff.slice(Math.max(0, diff.search(/^@@/m))).trimEnd();
  if (!lines && fields.length === 0) return <Empty>{fault ?? 'No text or data differs.'}</Empty>;
  return (
    <>
      {lines && (
        <pre class="diff">
          {lines.split('\n').map((line, index) => (
            <span key={index} class={LINE_CLASSES[line.charAt(0)]}>
              {line}
            </span>
          ))}
        </pre>
      )}
      {fields.length > 0 && <Table columns={FIELD_COLUMNS} rows={fields} />}
    </>
  );
}

/** What it holds is made, and so loaded, only once it is opened. */
function Fold({ children }: { children: ComponentChildren }): VNode {
  const [isOpen, setOpen] = useState(false);
  return (
    <details onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
      <summary>Diff</summary>
      {isOpen && children}
    </details>
  );
}

export function ChangeTable(props: Rows<PageChange> & { diffOf(change: PageChange): VNode | undefined }): VNode {
  function page(change: PageChange): VNode {
    const diff = change.change === 'changed' && props.diffOf(change);
    return (
      <>
        <PageName page={change} />
        {diff && <Fold key={change.key ?? change.url}>{diff}</Fold>}
      </>
    );
  }
  const columns: Column<PageChange>[] = [
    { name: 'Change', kind: 'word', cell: ({ change }) => <ChangeBadge change={change} /> },
    { name: 'Page', cell: page },
  ];
  return <Table columns={columns} {...props} />;
}
