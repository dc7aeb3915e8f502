import type { VNode } from 'preact';
import type { ConsoleHost } from '../../local/serve/host.js';
import type { CrawlStatus } from '../../model/status.js';
import { Card } from '../parts/layout.js';
import { call, crawlPath } from './api.js';
import { Fields, readFields } from './fields.js';
import { useAction } from './hooks.js';
import { useFieldsOf } from './open-api.js';
import { crawlHref, useTitle } from './router.js';
import { Loaded, Problem } from './states.js';

interface FormProps {
  /** As the OpenAPI document names it. */
  route: string;
  /** The fields to show first. The others are folded away. */
  main: string[];
  presets: object;
  title: string;
  verb: string;
  send(body: object): Promise<CrawlStatus>;
}

/** Programs use this for more seeds than a form can hold. */
const NOT_IN_FORMS = ['seedLists'];

function CrawlForm({ route, main, presets, title, verb, send }: FormProps): VNode {
  const { run, isBusy, error } = useAction();
  const fields = useFieldsOf('post', route, presets);
  function submit(event: SubmitEvent): void {
    event.preventDefault();
    void run(async () => {
      const { id } = await send(readFields(event.target as HTMLFormElement, fields.value ?? []));
      location.hash = crawlHref(id);
    });
  }
  return (
    <Loaded resource={fields}>
      {(specs) => (
        <form onSubmit={submit}>
          <Card title={title}>
            <Fields specs={main.flatMap((first) => specs.filter(({ name }) => name === first))} />
          </Card>
          <details class="card">
            <summary>All other options</summary>
            <Fields specs={specs.filter(({ name }) => ![...main, ...NOT_IN_FORMS].includes(name))} />
          </details>
          <Problem error={error} />
          <button type="submit" class="primary" aria-busy={isBusy}>
            {verb}
          </button>
        </form>
      )}
    </Loaded>
  );
}

export function NewCrawl({ host }: { host: ConsoleHost }): VNode {
  useTitle('New crawl');
  return (
    <>
      <h1>New crawl</h1>
      <CrawlForm
        route="/crawls"
        main={['seeds', 'maxPages', 'maxDepth', 'scope', 'sitemaps', 'checkExternal', 'checkAssets']}
        presets={host.defaults}
        title="What to crawl"
        verb="Start the crawl"
        send={(body) => call('POST', 'crawls', body)}
      />
    </>
  );
}

export function ResumeCrawl({ status, onResumed }: { status: CrawlStatus; onResumed(): void }): VNode {
  return (
    <CrawlForm
      route="/crawls/{id}/resume"
      main={['maxPages', 'maxDepth', 'hostConcurrency', 'retryFailed']}
      presets={status.options}
      title="What to change"
      verb="Resume the crawl"
      send={(body) => call<CrawlStatus>('POST', crawlPath(status.id, '/resume'), body).finally(onResumed)}
    />
  );
}
