import type { VNode } from 'preact';
import type { ConsoleHost } from '../../local/serve/host.js';
import type { CrawlStatus } from '../../model/status.js';
import { type LinkStyle, LinkStyleContext, originIn } from '../parts/text.js';
import { Audit } from '../sections/audit.js';
import { Links } from '../sections/links.js';
import { Heading, nameOf } from '../sections/summary.js';
import { Actions } from './actions.js';
import { crawlPath, type Query } from './api.js';
import { ResumeCrawl } from './crawl-form.js';
import { Export } from './export.js';
import { isSmall, WithFindings } from './findings.js';
import { useResource } from './hooks.js';
import { Changes, Pages } from './lists.js';
import { useLiveRate } from './live-rate.js';
import { Overview } from './overview.js';
import { StoredPage } from './page.js';
import { crawlHref, useTitle } from './router.js';
import { Loaded } from './states.js';

/** An ended crawl is watched too, as someone else may resume it. */
const POLL_MS = { running: 1000, ended: 10_000 };

const TABS = {
  '': 'Overview',
  pages: 'Pages',
  changes: 'Changes',
  links: 'Broken links',
  audit: 'Audit',
  export: 'Export',
};

function Tabs({ status: { id, changes }, screen }: { status: CrawlStatus; screen: string }): VNode {
  const tabs = Object.entries(TABS).filter(([tab]) => tab !== 'changes' || changes);
  const current = screen === 'page' ? 'pages' : screen;
  return (
    <nav class="tabs" aria-label="Crawl">
      {tabs.map(([tab, name]) => (
        <a key={tab} href={crawlHref(id, tab)} aria-current={tab === current ? 'page' : undefined}>
          {name}
        </a>
      ))}
    </nav>
  );
}

interface CrawlProps {
  host: ConsoleHost;
  id: string;
  screen: string;
  query: Query;
}

export function CrawlScreen({ host, id, screen, query }: CrawlProps): VNode {
  const crawl = useResource<CrawlStatus>(crawlPath(id), ({ state }) => POLL_MS[state === 'running' ? state : 'ended']);
  const rate = useLiveRate(crawl.value);
  useTitle(crawl.value && nameOf(crawl.value));
  const linkStyle: LinkStyle = {
    home: originIn(crawl.value?.seeds[0]),
    pageHref: (url, key) => crawlHref(id, 'page', { url, key }),
    pagesHref: (filter) => crawlHref(id, 'pages', filter),
  };

  function content(status: CrawlStatus): VNode {
    switch (screen) {
      case 'pages':
        return <Pages status={status} query={query} />;
      case 'page':
        return (
          <StoredPage
            key={query.key ?? query.url}
            id={id}
            url={query.url ?? ''}
            pageKey={query.key}
            isSmall={isSmall(status)}
          />
        );
      case 'changes':
        return <Changes status={status} query={query} />;
      case 'links':
        return (
          <WithFindings status={status} part="links">
            {(found) => <Links status={status} findings={found} />}
          </WithFindings>
        );
      case 'audit':
        return (
          <WithFindings status={status} part="audit">
            {(found) => <Audit findings={found} />}
          </WithFindings>
        );
      case 'export':
        return <Export id={id} />;
      case 'resume':
        return <ResumeCrawl status={status} onResumed={crawl.reload} />;
      default:
        return <Overview host={host} status={status} liveRate={rate} />;
    }
  }

  return (
    <LinkStyleContext.Provider value={linkStyle}>
      <Loaded resource={crawl}>
        {(status) => (
          <>
            <Heading status={status}>
              <Actions host={host} status={status} onChange={crawl.reload} />
            </Heading>
            <Tabs status={status} screen={screen} />
            {content(status)}
          </>
        )}
      </Loaded>
    </LinkStyleContext.Provider>
  );
}
