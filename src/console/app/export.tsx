import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { Format } from '../../results/export/choices.js';
import { Card } from '../parts/layout.js';
import { crawlPath, download } from './api.js';
import { Fields, readFields } from './fields.js';
import { useAction } from './hooks.js';
import { useFieldsOf } from './open-api.js';
import { Loaded, Loading, Problem } from './states.js';

const DOWNLOADS: Record<Format | 'report', [name: string, about: string]> = {
  jsonl: ['JSON Lines', 'A record on each line'],
  csv: ['CSV', 'Records for a spreadsheet'],
  parquet: ['Parquet', 'Typed columns, for DuckDB or Athena'],
  markdown: ['Markdown', "Each page's main content, zipped"],
  chunks: ['Chunks', 'Sections of pages, for a search index'],
  llms: ['llms.txt', 'An index of the site'],
  'llms-full': ['llms-full.txt', 'The whole text in one file'],
  files: ['Files', 'Each body as it came, zipped'],
  warc: ['WARC', 'The responses, for a web archive'],
  report: ['Report', 'One HTML file to pass on'],
};

export function Export({ id }: { id: string }): VNode {
  const [format, setFormat] = useState('jsonl');
  const { run, isBusy, error } = useAction();
  const fields = useFieldsOf('get', '/crawls/{id}/export', { links: true });
  const specs = fields.value?.filter(({ name }) => name !== 'format') ?? [];

  function pathOf(form: HTMLFormElement): string {
    if (format === 'report') return `console/${crawlPath(id, '/report')}`;
    const given = Object.entries({ format, ...readFields(form, specs) });
    const pairs = given.flatMap(([name, values]) => [values].flat().map((value) => [name, String(value)]));
    return `${crawlPath(id, '/export')}?${new URLSearchParams(pairs)}`;
  }
  function submit(event: SubmitEvent): void {
    event.preventDefault();
    void run(async () => download(pathOf(event.target as HTMLFormElement)));
  }

  return (
    <form onSubmit={submit}>
      <Card title="Export">
        <fieldset class="formats" aria-label="Format">
          {Object.entries(DOWNLOADS).map(([value, [name, about]]) => (
            <label key={value} class="format">
              <input type="radio" name="format" checked={value === format} onChange={() => setFormat(value)} />
              <b>{name}</b>
              <small class="quiet">{about}</small>
            </label>
          ))}
        </fieldset>
      </Card>
      <details class="card" hidden={format === 'report'}>
        <summary>Filters and options</summary>
        <Loaded resource={fields}>{() => <Fields specs={specs} />}</Loaded>
      </details>
      <Problem error={error} />
      <button type="submit" class="primary" aria-busy={isBusy}>
        Download
      </button>
      {isBusy && <Loading>Making it…</Loading>}
    </form>
  );
}
