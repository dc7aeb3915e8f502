import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { PageRecord } from '../../model/record.js';
import { number, readableUrl, size } from '../../results/figures.js';
import type { Explanation } from '../../results/why.js';
import { Card, Empty, Facts } from '../parts/layout.js';
import { type Column, Table } from '../parts/table.js';
import { originIn, Time, Url } from '../parts/text.js';
import { ChangeBadge } from '../sections/changes.js';
import { PageName, PageState } from '../sections/pages.js';
import { crawlPath, pageQuery, withQuery } from './api.js';
import { useResource } from './hooks.js';
import { StoredDiff } from './lists.js';
import { Loaded } from './states.js';

// A stored page is only ever shown as text. Nothing of it is run or loaded.

interface PageReply extends PageRecord {
  links: string[];
  headers?: Record<string, string | string[]>;
  markdown?: string;
  /** Why it could not be converted. */
  fault?: string;
}

type PageProps = { id: string; url: string; pageKey?: string };

/** A browser takes seconds to lay out more. */
const LONGEST_TEXT = 200_000;

const LINK_COLUMNS: Column<string>[] = [{ name: 'URL', cell: (url) => <Url url={url} /> }];

function Source({ text }: { text: string }): VNode {
  // The split leaves the headings at the odd places.
  const parts = text.slice(0, LONGEST_TEXT).split(/^(#{1,6} .*)$/m);
  return (
    <>
      <pre class="source">{parts.map((part, index) => (index % 2 ? <b key={index}>{part}</b> : part))}</pre>
      {text.length > LONGEST_TEXT && (
        <Empty>These are its first {number(LONGEST_TEXT)} characters. An export has all.</Empty>
      )}
    </>
  );
}

function Why({ explanation: { record, chain, message, attempts } }: { explanation: Explanation }): VNode {
  return (
    <>
      {message && <p>{message}</p>}
      {!record && chain.length > 0 && <p class="quiet">The way to the nearest page that links to it:</p>}
      <ol class="trail">
        {chain.map((step) => (
          <li key={step.key ?? step.url}>
            <PageName page={step} />
          </li>
        ))}
      </ol>
      {attempts.length > 1 && (
        <p class="quiet">Attempts: {attempts.map(({ message, status }) => message ?? status).join('; ')}</p>
      )}
    </>
  );
}

function PageFacts({ page }: { page: PageReply }): VNode {
  const { bytes, durationMs, fetchedAt, location, canonical, change } = page;
  const facts = {
    State: <PageState page={page} />,
    Change: change && <ChangeBadge change={change} />,
    Depth: page.depth,
    Type: page.contentType,
    Size: bytes === undefined ? undefined : size(bytes),
    Time: durationMs === undefined ? undefined : `${number(durationMs)} ms`,
    Fetched: fetchedAt && <Time iso={fetchedAt} />,
    'Redirects to': location && <Url url={location} />,
    Canonical: canonical && <Url url={canonical} />,
  };
  return <Facts facts={facts} />;
}

function Content({ page, ...named }: PageProps & { page: PageReply }): VNode {
  const { markdown, fault, data = [], change } = page;
  return (
    <>
      {change === 'changed' && (
        <Card title="What changed">
          <StoredDiff {...named} />
        </Card>
      )}
      {data.length > 0 && (
        <Card title="Data" note="emitted by handlers">
          <Source text={JSON.stringify(data, null, 2)} />
        </Card>
      )}
      <Card title="Markdown">
        {markdown ? <Source text={markdown} /> : <Empty>{fault ?? 'No text is stored for this URL.'}</Empty>}
      </Card>
    </>
  );
}

export function StoredPage({ isSmall, ...props }: PageProps & { isSmall: boolean }): VNode {
  const { id, url, pageKey: key } = props;
  const stored = useResource<PageReply>(
    withQuery(crawlPath(id, '/page'), { ...pageQuery(url, key), with: 'markdown,headers' }),
  );
  // To explain a URL that has no record, the server looks through every page's links.
  const [isAsked, setAsked] = useState(isSmall);
  const isMissing = stored.error?.status === 404;
  const why = useResource<Explanation>(
    isAsked || stored.value ? withQuery(crawlPath(id, '/why'), { url, key }) : undefined,
  );
  const page = stored.value;
  return (
    <>
      <section class="card">
        <div>
          <h2 class="title">
            <bdi>{page?.title || readableUrl(url)}</bdi>
          </h2>
          {originIn(url) && (
            <a href={url} rel="noreferrer" target="_blank" title="Open it on its site">
              <bdi dir="ltr">{readableUrl(url)}</bdi> ↗
            </a>
          )}
        </div>
        {page && <PageFacts page={page} />}
      </section>
      <div class="split">
        <div>
          {isMissing ? (
            <Card title="Not stored">
              <Empty>The crawl has no record of this URL.</Empty>
            </Card>
          ) : (
            <Loaded resource={stored}>{(page) => <Content {...props} page={page} />}</Loaded>
          )}
        </div>
        <div>
          <Card title="Why" note="how the crawl came here">
            {isMissing && !isAsked ? (
              <button type="button" onClick={() => setAsked(true)}>
                Look through every page's links
              </button>
            ) : (
              <Loaded resource={why}>{(explanation) => <Why explanation={explanation} />}</Loaded>
            )}
          </Card>
          {page && (
            <Card title="Links" note={number(page.links.length)}>
              <Table columns={LINK_COLUMNS} rows={page.links} first={15} />
            </Card>
          )}
          {page?.headers && (
            <details class="card">
              <summary>Headers</summary>
              <pre>{Object.entries(page.headers).map(([name, value]) => `${name}: ${value}\n`)}</pre>
            </details>
          )}
        </div>
      </div>
    </>
  );
}
