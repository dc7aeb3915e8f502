import { render, type VNode } from 'preact';
import { useEffect, useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { ConsoleHost } from '../../local/serve/host.js';
import { Card, Logo } from '../parts/layout.js';
import { hasToken, keepToken, NEEDS_TOKEN } from './api.js';
import { CrawlScreen } from './crawl.js';
import { NewCrawl } from './crawl-form.js';
import { CrawlList } from './crawl-list.js';
import { useResource } from './hooks.js';
import { type Address, useAddress, useTitle } from './router.js';
import { Loaded } from './states.js';

function SignIn(): VNode {
  useTitle('Token');
  function submit(event: SubmitEvent): void {
    event.preventDefault();
    keepToken(String(new FormData(event.target as HTMLFormElement).get('token')).trim());
    location.reload();
  }
  return (
    <form class="narrow" onSubmit={submit}>
      <h1>This console needs its token</h1>
      <Card title={hasToken() ? 'The one in this browser does not fit' : 'Where to find it'}>
        <p>
          <code>ripplecrawl ui</code> makes a new one each time it starts: open the address that it printed. For{' '}
          <code>ripplecrawl serve</code>, ask whoever runs it.
        </p>
        <label class="field">
          Token
          <input name="token" type="password" required pattern="\s*[!-~]+\s*" autocomplete="current-password" />
        </label>
        <button type="submit" class="primary">
          Open the console
        </button>
      </Card>
    </form>
  );
}

function Screen({ host, address }: { host: ConsoleHost; address: Address }): VNode {
  // A crawl's own folder has no other crawl to list.
  const [section, id = host.onlyCrawl, screen = ''] = address.path;
  if (id) return <CrawlScreen key={id} host={host} id={id} screen={screen} query={address.query} />;
  return section === 'new' ? <NewCrawl host={host} /> : <CrawlList query={address.query} />;
}

function App(): VNode {
  const address = useAddress();
  const [needsToken, setNeedsToken] = useState(false);
  useEffect(() => addEventListener(NEEDS_TOKEN, () => setNeedsToken(true)), []);
  const host = useResource<ConsoleHost>('console/host');

  // A link that led to another screen is gone, so the keyboard goes on from that screen's top.
  const main = useRef<HTMLElement>(null);
  const screen = [...address.path, address.query.url].join('/');
  const lastScreen = useRef(screen);
  useLayoutEffect(() => {
    if (screen === lastScreen.current) return;
    lastScreen.current = screen;
    if (!document.activeElement?.closest('.tabs')) main.current?.focus({ preventScroll: true });
    scrollTo(0, 0);
  }, [screen]);

  return (
    <>
      <header class="bar">
        <a class="brand" href="#/">
          <Logo /> Ripplecrawl
        </a>
        <span class="place quiet">{host.value?.name}</span>
        {host.value && !host.value.onlyCrawl && (
          <nav aria-label="Console">
            <a href="#/">Crawls</a>
            <a class="button primary" href="#/new">
              New crawl
            </a>
          </nav>
        )}
      </header>
      <main ref={main} tabIndex={-1}>
        {needsToken ? (
          <SignIn />
        ) : (
          <Loaded resource={host}>{(host) => <Screen host={host} address={address} />}</Loaded>
        )}
      </main>
    </>
  );
}

/** The token leaves the address at once, so that the address can be shared. */
function takeToken(): boolean {
  const [, token] = /^#token=([!-~]+)$/.exec(location.hash) ?? [];
  if (!token) return false;
  keepToken(token);
  history.replaceState(null, '', '#/');
  return true;
}

takeToken();
addEventListener('hashchange', () => takeToken() && location.reload());
render(<App />, document.body);
