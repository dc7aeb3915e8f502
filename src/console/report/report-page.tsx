import type { VNode } from 'preact';
import { useEffect, useMemo, useState } from 'preact/hooks';
import type { PageChange } from '../../results/changes.js';
import { counted } from '../../results/figures.js';
import type { ListedPage } from '../../results/report/listing.js';
import type { Report } from '../../results/report/report.js';
import { matcher, searchTextOf } from '../../results/search.js';
import { Card, Logo } from '../parts/layout.js';
import { SearchBox } from '../parts/search-box.js';
import { LinkStyleContext, ofAll, originIn } from '../parts/text.js';
import { Audit } from '../sections/audit.js';
import { ChangeCounts, ChangeTable, changeCount, Diff } from '../sections/changes.js';
import { Links } from '../sections/links.js';
import { PageTable } from '../sections/pages.js';
import { Progress, Settings } from '../sections/progress.js';
import { Damage, Heading, Notices, Totals } from '../sections/summary.js';

const diffOf = (change: PageChange): VNode | undefined =>
  change.diff || change.fields || change.fault ? <Diff change={change} /> : undefined;

function Sections({ report: { status, whereabouts, findings, changes } }: { report: Report }): VNode {
  return (
    <>
      <Damage files={findings.damaged} />
      <Notices status={status} whereabouts={whereabouts} />
      <Totals status={status} brokenLinks={findings.faults.count} />
      <Progress status={status} rate={findings.rate} />
      {status.changes && (
        <Card id="changes" title="Changes" note={ofAll(changes.length, changeCount(status.changes))}>
          <ChangeCounts changes={status.changes} />
          <ChangeTable rows={changes} first={15} diffOf={diffOf} empty="No page was added, changed or removed." />
        </Card>
      )}
      <Links status={status} findings={findings} />
      <Audit findings={findings} />
      <Settings status={status} />
    </>
  );
}

const textOf = (page: ListedPage): string => [searchTextOf(page), page.state, page.status, page.reason].join(' ');

function Pages({ pages, query }: { pages: Report['pages']; query: string }): VNode {
  const isSearching = query.trim() !== '';
  const texts = useMemo(() => isSearching && pages.first.map(textOf), [isSearching]);
  const matches = matcher(query);
  const found = texts ? pages.first.filter((_, index) => matches(texts[index] ?? '')) : pages.first;
  const all = ofAll(pages.first.length, pages.count);
  return (
    <Card
      id="pages"
      title="Pages"
      note={<span role="status">{texts ? `${counted(found.length, 'hit')} in ${all}` : all}</span>}
    >
      <PageTable
        key={query}
        rows={found}
        empty="No page fits. A search looks at URL, title, state, status and reason."
      />
    </Card>
  );
}

/** The search is kept in the address, so that Back and a shared link bring it up again. */
export function ReportPage({ report }: { report: Report }): VNode {
  const [query, setQuery] = useState('');
  useEffect(() => {
    const follow = (): void => setQuery(new URLSearchParams(location.search).get('q') ?? '');
    follow();
    addEventListener('popstate', follow);
  }, []);
  function search(q: string): void {
    setQuery(q);
    history.replaceState(null, '', `?${new URLSearchParams({ q })}`);
  }
  const linkStyle = useMemo(() => ({ home: originIn(report.status.seeds[0]) }), []);
  const sections = useMemo(() => <Sections report={report} />, []);
  return (
    <LinkStyleContext.Provider value={linkStyle}>
      <header class="bar">
        <span class="brand">
          <Logo /> Ripplecrawl report
        </span>
        <SearchBox value={query} onInput={search} />
        <nav aria-label="Sections" hidden={query !== ''}>
          {report.status.changes && <a href="#changes">Changes</a>}
          <a href="#links">Broken links</a>
          <a href="#audit">Audit</a>
          <a href="#pages">Pages</a>
        </nav>
      </header>
      <main>
        <Heading status={report.status} />
        {/* A search puts its hits right below the box. */}
        <div class="sections" hidden={query !== ''}>
          {sections}
        </div>
        <Pages pages={report.pages} query={query} />
      </main>
    </LinkStyleContext.Provider>
  );
}
