import { execFileSync } from 'node:child_process';
import { expect, onTestFinished, test } from 'vitest';
import { crawl } from '../../src/index.js';
import { RENDER_LIMITS } from '../../src/render/limits.js';
import { crawled } from '../support/run.js';
import { linksTo, plainText, redirectTo, serve, times } from '../support/site.js';
import { APP } from './app.js';

test('links, handlers and the stored page all see what scripts made', async () => {
  const site = await serve(APP);
  const { paths, at } = await crawled({
    seeds: [site.url],
    render: true,
    visit: ({ $, emit }) => emit($('h1').text()),
  });
  expect(paths).toEqual(['/', '/found']);
  expect([at('/').data, at('/').text]).toEqual([['Größe'], 'Größe\nnext']);
});

test('only URLs that match are rendered', async () => {
  const site = await serve({ ...APP, '/static': APP['/'] });
  const { at } = await crawled({ seeds: [site.url, `${site.url}static`], render: /\/$/ });
  expect([at('/').links.length, at('/static').links.length]).toEqual([1, 0]);
});

test("the browser's requests pass the guard, robots.txt and the size limit", async () => {
  const inner = await serve({ '*': '' });
  const site = await serve({
    '/robots.txt': plainText('User-agent: *\nDisallow: /private'),
    '/': `<iframe src="${inner.url}frame"></iframe><script src="${inner.url}script"></script><script>
      for (const url of ['${inner.url}fetch', '/hop', '/private', '/large', '/small']) {
        fetch(url).then((reply) => reply.text()).then(() => document.body.append(url));
      }
      new WebSocket('${inner.url.replace('http', 'ws')}');
      navigator.sendBeacon('${inner.url}beacon');
      new Worker(URL.createObjectURL(new Blob(["fetch('${inner.url}worker')"])));
      open('${inner.url}popup');
    </script><body>`,
    '/hop': redirectTo(`${inner.url}hop`),
    '/large': 'x'.repeat(20_000),
    '/small': '',
  });
  let connections = 0;
  inner.server.on('connection', () => connections++);
  const { at } = await crawled({ seeds: [site.url], render: true, maxBodyBytes: 10_000 });
  expect([at('/').text, connections, site.count('/private')]).toEqual(['/small', 0, 0]);
});

test("a script's cookie is kept, and its navigation is a redirect", async () => {
  const site = await serve({
    '/': "<script>document.cookie = 'seen=1'; location = '/home'</script>",
    '/home': ({ headers }) => `<title>${headers.cookie}</title>`,
  });
  const { at } = await crawled({ seeds: [site.url], render: true });
  expect([at('/').location, at('/home').title]).toEqual([`${site.url}home`, 'seen=1']);
});

test('a page that never yields fails alone', async () => {
  const site = await serve({ '/': linksTo('/spin', '/fine'), '/spin': '<script>for (;;);</script>', '/fine': '<p>' });
  const { at } = await crawled({ seeds: [site.url], render: true, timeoutMs: 5000, maxAttempts: 1 });
  expect([at('/spin').reason, at('/fine').state]).toEqual(['timeout', 'fetched']);
});

test('a browser that is killed is started again, and no page is lost', async () => {
  const site = await serve({
    '/': linksTo(...times(8, (i) => `/${i}`)),
    '/ping'({ nth }) {
      const children = () =>
        String(execFileSync('pgrep', ['-P', String(process.pid), 'chrom']))
          .trim()
          .split('\n');
      if (nth === 1) for (const pid of children()) process.kill(Number(pid), 'SIGKILL');
      return '';
    },
    '*': "<script>fetch('/ping').then(() => { document.title = 'Done' })</script>",
  });
  const { pages } = await crawled({ seeds: [site.url], render: true });
  expect(pages.filter(({ title }) => title === 'Done')).toHaveLength(8);
  expect(pages.some(({ attempts }) => attempts > 1)).toBe(true);
});

test('a missing Chromium is named, with how to get it', async () => {
  await expect(crawl({ seeds: ['http://127.0.0.1:9/'], render: true, chromium: '/absent' })).rejects.toThrow(
    /apt install chromium/,
  );
});

const script = (code: string, html = '') => `<!doctype html><body>${html}<script>${code}</script>`;

/** A list that fetches its parts from `/part?n=`, each time that `more()` is called. */
const list = (parts: number, wiring: string, html = '') =>
  script(
    `let n = 0;
    async function more() {
      if (n === ${parts}) return;
      items.insertAdjacentHTML('beforeend', await (await fetch('/part?n=' + n)).text());
      if (++n === ${parts}) document.querySelector('.more')?.remove();
    }
    ${wiring}`,
    `<div id="items"></div>${html}`,
  );
const parts = ({ path }) => `<p style="height: 2000px">${path.slice('/part?n='.length)}</p>`;
const itemsOf = ({ html }) => [...html.matchAll(/px">(\d+)</g)].map(([, n]) => Number(n));
const BUTTON = '<button class="more" onclick="more()">More</button>';

test('a button is clicked until it is gone, brings nothing, or is only a link', async () => {
  const site = await serve({
    '/': list(5, '', BUTTON),
    '/dead': '<button class="more">More</button>',
    '/link': '<a class="more" href="/next">More</a>',
    '/next': 'Next',
    '*': parts,
  });
  const { at } = await crawled({ seeds: ['', 'dead', 'link'].map((path) => site.url + path), click: '.more' });
  expect(itemsOf(at('/'))).toEqual([0, 1, 2, 3, 4]);
  expect(['/dead', '/link', '/next'].map((path) => at(path).state)).toEqual(Array(3).fill('fetched'));
});

test.each([
  [{ render: true }, 5, undefined],
  [{ scroll: 2 }, 3, 'It was still growing after 2 scrolls. The scroll option allows more.'],
  [{ render: true, scroll: 0 }, 1, undefined],
  [{ waitFor: 'p' }, 5, undefined],
])('with %o, an endless list above a tall footer gives %d parts', async (options, count, incomplete) => {
  const wiring = 'new IntersectionObserver(([{ isIntersecting }]) => isIntersecting && more()).observe(end)';
  const site = await serve({ '/': list(5, wiring, '<hr id="end"><div style="height: 1500px"></div>'), '*': parts });
  const { at, status } = await crawled({ seeds: [site.url], ...options });
  expect(itemsOf(at('/'))).toEqual(times(count, (n) => n));
  expect([at('/').incomplete, status.incomplete]).toEqual([incomplete, incomplete ? 1 : 0]);
});

test('clicks use up no scrolls, and a page that outlasts the clicks says so', async () => {
  const site = await serve({ '/': list(12, '', BUTTON), '/endless': list(-1, '', BUTTON), '*': parts });
  const { clicks } = RENDER_LIMITS;
  Object.assign(RENDER_LIMITS, { clicks: 13 });
  onTestFinished(() => void Object.assign(RENDER_LIMITS, { clicks }));
  const { at } = await crawled({ seeds: [site.url, `${site.url}endless`], click: '.more' });
  expect([itemsOf(at('/')).length, at('/').incomplete]).toEqual([12, undefined]);
  expect([itemsOf(at('/endless')).length, at('/endless').incomplete]).toEqual([
    13,
    'It was still growing after 13 clicks',
  ]);
});

test('a page says which script or data it had to do without', async () => {
  const prose = `<p>${'Plenty of text. '.repeat(30)}`;
  const site = await serve({
    '/robots.txt': plainText('User-agent: *\nDisallow: /api'),
    '/shell': script("fetch('/api')"),
    '/article': script("fetch('/api')", prose),
    '/product': script("fetch('/price')", prose),
    '/persistent': script("fetch('/flaky').then(() => fetch('/flaky'))", prose),
    '/live': script("new WebSocket('ws://' + location.host + '/feed')"),
    '/price': { status: 500 },
    '/flaky': ({ nth }) => ({ status: nth === 1 ? 500 : 200 }),
  });
  const paths = ['shell', 'article', 'product', 'persistent', 'live'];
  const { at } = await crawled({ seeds: paths.map((path) => site.url + path), render: true });
  expect(paths.map((path) => at(`/${path}`).incomplete)).toEqual([
    `${site.url}api failed: robots.txt does not allow it`,
    undefined,
    `${site.url}price gave HTTP 500`,
    undefined,
    `${site.url.replace('http', 'ws')}feed is a WebSocket, which is not opened`,
  ]);
});

test('a shell whose data fails or hangs once is rendered again, even if it can be scrolled', async () => {
  const shell = (data: string) =>
    script(
      `fetch('${data}').then((reply) => reply.text()).then((text) => { document.title = text })`,
      '<div style="height: 3000px"></div>',
    );
  const site = await serve({
    '/a': shell('/fails'),
    '/b': shell('/hangs'),
    '/fails': ({ nth }) => (nth === 1 ? { status: 500 } : 'Done'),
    '/hangs': ({ nth }) => (nth === 1 ? undefined : 'Done'),
  });
  const { at } = await crawled({ seeds: [`${site.url}a`, `${site.url}b`], render: true, timeoutMs: 5000 });
  expect([at('/a').title, at('/b').title]).toEqual(['Done', 'Done']);
});

test('a list that holds only the rows in view is stored with all its rows', async () => {
  const draw = `function draw(top) {
    const first = Math.floor(top / 50);
    rows.style.paddingTop = first * 50 + 'px';
    rows.innerHTML = Array.from({ length: Math.min(20, 300 - first) }, (_, i) => '<p style="margin: 0; height: 50px">' + (first + i) + '</p>').join('');
  }
  draw(0);`;
  const rows = '<div style="height: 15000px"><div id="rows"></div></div>';
  const site = await serve({
    '/': script(`${draw} onscroll = () => draw(scrollY)`, rows),
    '/panel': script(draw, `<div style="height: 400px; overflow: auto" onscroll="draw(this.scrollTop)">${rows}</div>`),
    '/ticker': script(
      `${draw} let n = 0; onscroll = () => { for (const row of rows.children) row.textContent = n++ }`,
      rows,
    ),
  });
  const { at } = await crawled({ seeds: ['', 'panel', 'ticker'].map((path) => site.url + path), render: true });
  expect([itemsOf(at('/')), itemsOf(at('/panel'))]).toEqual(Array(2).fill(times(300, (n) => n)));
  expect([itemsOf(at('/ticker')).length, at('/').incomplete]).toEqual([20, undefined]);
});

test('waitFor waits for a late element, and for no request once it is there', async () => {
  const site = await serve({
    '/': script("fetch('/never'); setTimeout(() => { document.body.innerHTML = '<h1>Late</h1>' }, 2500)"),
    '/never': () => undefined,
  });
  const { at } = await crawled({ seeds: [site.url], waitFor: 'h1', timeoutMs: 300_000 });
  expect(at('/').text).toBe('Late');
});

test('a selector that is none ends the run', async () => {
  const site = await serve({ '/': 'Hello' });
  await expect(crawl({ seeds: [site.url], click: 'a[' })).rejects.toThrow(/"a\[" is not a CSS selector/);
});

test('a list whose data fails once is rendered again, and not stored in part', async () => {
  const site = await serve({
    '/': list(3, '', BUTTON),
    '/part?n=1': (hit) => (hit.nth === 1 ? { status: 503 } : parts(hit)),
    '*': parts,
  });
  const { at } = await crawled({ seeds: [site.url], click: '.more' });
  expect([itemsOf(at('/')), at('/').attempts]).toEqual([[0, 1, 2], 2]);
});

test('a session that ends while a page loads its data stops the crawl', async () => {
  let asked = 0;
  const site = await serve({
    '/': () => (++asked === 1 ? list(3, '', BUTTON) : redirectTo('/login')),
    '/part?n=0': parts,
    '/login': '<title>Sign in</title>',
    '*': { status: 401 },
  });
  const { at, status } = await crawled({
    seeds: [site.url],
    click: '.more',
    headers: { cookie: 'id=1' },
    maxWait: '1s',
  });
  expect([status.reason, at('/').state]).toEqual(['logged-out', 'pending']);
});

test('renderAuto renders shells and pages with the button, and no others', async () => {
  const prose = `<p>${'Plenty of text. '.repeat(30)}`;
  const site = await serve({
    ...APP,
    '/article': script("fetch('/was-rendered')", prose),
    '/list': list(1, '', prose + BUTTON),
    '*': parts,
  });
  const seeds = ['', 'article', 'list'].map((path) => site.url + path);
  const { at } = await crawled({ seeds, renderAuto: true, click: '.more' });
  expect([at('/found').state, itemsOf(at('/list')), site.count('/was-rendered')]).toEqual(['fetched', [0], 0]);
});

test('routes in fragments are pages: as links, seeds, redirects and enqueued requests', async () => {
  const site = await serve({
    '/': script('document.title = location.hash', '<a href="#/link">Route</a><a href="#top">Anchor</a>'),
    '/old': redirectTo('/#/moved'),
  });
  const { fetched } = await crawled({
    seeds: [`${site.url}#!seed`, `${site.url}old`],
    render: true,
    visit: ({ enqueue }) => enqueue('#/enqueued'),
  });
  expect(fetched.map(({ title }) => title).sort()).toEqual(['', '#!seed', '#/enqueued', '#/link', '#/moved']);
  expect(site.hits.filter(({ path }) => path.includes('#'))).toEqual([]);
});

test('what a login keeps lasts through tabs and a resume, and reaches no other site', async () => {
  const report = script(
    `document.title = [localStorage.token, document.cookie, sessionStorage.left, name].join();
    sessionStorage.left = name = 'left behind'`,
    'Report',
  );
  const site = await serve({
    '/': `<form onsubmit="localStorage.token = this.user.value; document.cookie = 'id=1'" method="post" action="/in">
      <input name="user"><button>Go</button></form>`,
    '/in': redirectTo('/home', 303),
    '/home': linksTo(...times(8, (i) => `/${i}`)),
    '*': report,
  });
  const other = await serve({ '*': report }, '127.0.0.2');
  const { out } = await crawled({
    seeds: [site.url],
    async interact({ tab, request }) {
      if (request.depth > 0) return;
      await tab.fill('input', 'ann');
      await tab.click('button');
    },
  });
  const seeds = times(8, (i) => [`${site.url}later${i}`, `${other.url}other${i}`]).flat();
  const { fetched } = await crawled({ seeds, out, resume: true, interact() {} });
  const titlesAt = ({ origin }) =>
    fetched.filter(({ url, text }) => url.startsWith(origin) && text === 'Report').map(({ title }) => title);
  expect([titlesAt(site), titlesAt(other)]).toEqual([Array(16).fill('ann,id=1,,'), Array(8).fill(',,,')]);
});

test('a tab that is used again keeps nothing of another site, and nothing of its last page', async () => {
  const routes = (value: string, next: () => string) => ({
    '*': ({ path }) =>
      script(
        `document.title = [localStorage.mine, document.cookie, sessionStorage.left, name].join();
        sessionStorage.left = name = localStorage.mine = '${value}'; document.cookie = 'mine=${value}'`,
        path.length < 3 ? `<a href="${next()}${path}x">Next</a>` : 'End',
      ),
  });
  const a = await serve(routes('a', () => b.origin));
  const b = await serve(
    routes('b', () => a.origin),
    '127.0.0.2',
  );
  const { at } = await crawled({ seeds: [a.url], render: true, scope: 'any', allowRanges: ['127.0.0.0/8'] });
  expect(['/', '/x', '/xx'].map((path) => at(path).title)).toEqual([',,,', ',,,', 'a,mine=a,,']);
});

test('a fault in interact fails its page, with the file and line', async () => {
  const site = await serve({ '/': 'Hello' });
  const { at } = await crawled({ seeds: [site.url], maxAttempts: 1, interact: ({ tab }) => tab.nothing() });
  expect(at('/')).toMatchObject({ reason: 'handler', message: expect.stringMatching(/render\.test\.ts:\d+\)$/) });
});

test('a page that sets a cookie by script and reloads is asked for again', async () => {
  const gate = script("document.cookie = 'passed=1'; location.reload()");
  const site = await serve({ '/': ({ headers }) => (headers.cookie ? '<title>Inside</title>' : gate) });
  expect((await crawled({ seeds: [site.url], render: true })).at('/').title).toBe('Inside');
});

test("a page cannot use the crawl's headers or cookies for another site", async () => {
  const other = await serve({ '/': { headers: { 'set-cookie': 'sid=1' }, body: 'Other' }, '/asked': '' }, '127.0.0.2');
  const site = await serve({
    '/': { delayMs: 300, body: script(`fetch('${other.url}asked', { credentials: 'include' })`, 'Hi') },
  });
  await crawled({
    seeds: [site.url, other.url],
    render: true,
    headers: { 'x-key': 'k' },
    allowRanges: ['127.0.0.0/8'],
  });
  const asked = other.hits.filter(({ path }) => path === '/asked');
  expect(asked.map(({ headers }) => [headers['x-key'], headers.cookie])).toEqual([[undefined, undefined]]);
});
