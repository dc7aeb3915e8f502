import { Fragment, type VNode } from 'preact';
import type { CrawlStatus } from '../../model/status.js';
import type { Fault, Hop, RedirectChain, Referrer } from '../../results/check/faults.js';
import { counted, readableUrl } from '../../results/figures.js';
import { gapsOf } from '../../results/outcome.js';
import type { LinkFindings } from '../../results/report/findings.js';
import { Card } from '../parts/layout.js';
import { type Column, Table } from '../parts/table.js';
import { Badge, FirstAndMore, ofAll, Sentence, type Tone, toneOfStatus, Url } from '../parts/text.js';

function Hops({ hops }: { hops: Hop[] }): VNode {
  return (
    <ol class="hops">
      {hops.map(({ url, status }, index) => (
        <li key={index}>
          <Url url={url} /> {status && <Badge tone={toneOfStatus(status)}>{status}</Badge>}{' '}
        </li>
      ))}
    </ol>
  );
}

/** Behind a redirect, the page holds another URL than the broken one, and that is the link to mend. */
function LinkingPage({ page, links }: { page: string; links: Referrer[] }): VNode {
  const distinct = new Map(links.map((link) => [`${link.via?.[0]?.url} ${link.text}`, link]));
  return (
    <li>
      <Url url={page} />
      {[...distinct].map(([key, { text, via = [] }]) => (
        <Fragment key={key}>
          {' '}
          {text && (
            <q class="quiet">
              <bdi>{text}</bdi>
            </q>
          )}
          {via.length > 0 && (
            <div class="via quiet">
              links to <Hops hops={via} />
            </div>
          )}
        </Fragment>
      ))}
    </li>
  );
}

function LinkedFrom({ fault: { from, pageCount } }: { fault: Fault }): VNode {
  if (from.length === 0) return <span class="quiet">No page: it is a seed, or in a sitemap</span>;
  const items = [...new Set(from.map(({ page }) => page))].map((page) => (
    <LinkingPage key={page} page={page} links={from.filter((link) => link.page === page)} />
  ));
  return <FirstAndMore items={items} count={pageCount} />;
}

const FAULT_COLUMNS: Column<Fault>[] = [
  {
    name: 'URL',
    cell: ({ url, kind, message }) => (
      <>
        <Url url={url} />
        <div class="quiet">
          <span class="bad">{readableUrl(message)}</span>
          {kind !== 'page' && ` · ${kind}`}
        </div>
      </>
    ),
  },
  { name: 'Linked from', cell: (fault) => <LinkedFrom fault={fault} /> },
];

const CHAIN_ENDS: Record<RedirectChain['end'], [string, Tone]> = {
  ok: ['Arrives', 'good'],
  broken: ['Dead end', 'bad'],
  loop: ['Loop', 'bad'],
  unseen: ['Not followed', 'plain'],
};

const CHAIN_COLUMNS: Column<RedirectChain>[] = [
  { name: 'Chain', cell: ({ hops }) => <Hops hops={hops} /> },
  { name: 'End', kind: 'word', cell: ({ end }) => <Badge tone={CHAIN_ENDS[end][1]}>{CHAIN_ENDS[end][0]}</Badge> },
];

export function Links({ status, findings }: { status: CrawlStatus; findings: LinkFindings }): VNode {
  const { faults, chains, unchecked } = findings;
  const { fetched } = status.counts;
  const isAtTop = (cause: string): boolean => gapsOf(status).some((gap) => gap.cause === cause);
  const none = fetched > 0 ? `None on the ${counted(fetched, 'page')} fetched.` : 'No page was fetched to check.';
  return (
    <>
      <Card id="links" title="Broken links" note={ofAll(faults.first.length, faults.count)}>
        <Table columns={FAULT_COLUMNS} rows={faults.first} first={15} empty={none} />
        {/* An empty list is an all-clear only for what was looked at. */}
        <ul class="quiet footnote">
          {unchecked.map(({ cause, text, details = [] }) => (
            <li key={cause}>
              <Sentence text={text} /> {!isAtTop(cause) && readableUrl(details.join('; '))}
            </li>
          ))}
          <li>
            Anchors {!status.options.checkAssets && 'and assets '}were not looked at. <code>ripplecrawl check</code>{' '}
            does that.
          </li>
        </ul>
      </Card>
      <Card title="Redirect chains" note={ofAll(chains.first.length, chains.count)}>
        <Table columns={CHAIN_COLUMNS} rows={chains.first} first={10} />
      </Card>
    </>
  );
}
