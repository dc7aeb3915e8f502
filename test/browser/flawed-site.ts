import { linksTo, plainText, type Routes, redirectTo, serve, times } from '../support/site.js';

export const HOSTILE = '</script><img src=x onerror="document.title=1">';
export const FAMILY = '👨‍👩‍👧‍👦';

export const article = (title: string, text: string) =>
  `<!doctype html><meta charset=utf-8><title>${title}</title><main><h1>${title}</h1><p>${text}</p></main>`;

/** A site with one of each thing that a report has to get right. */
export async function serveFlawedSite() {
  const outside = await serve({});
  const busy = await serve({ '/robots.txt': { status: 503 }, '/': 'Fine' });
  const pages = ['/old', '/about', '/prices', '/hostile', '/script', '/loop', '/café', '/новости', '/rtl', '/long'];
  const routes: Routes = {
    '/': `<meta charset=utf-8>${linksTo(...pages, '/private', `${outside.url}dead`, busy.url, ...times(120, (i) => `/copy/${i}`))}`,
    '/robots.txt': plainText('User-agent: *\nDisallow: /private'),
    '/about': '<title>About</title><a href="/gone">Our history</a>',
    '/prices': article('Prices', 'A lamp costs 12 euros.'),
    '/old': redirectTo('/older', 301),
    '/older': redirectTo('/gone'),
    '/gone': { status: 404 },
    '/loop': redirectTo('/pool'),
    '/pool': redirectTo('/loop'),
    '/script': redirectTo('javascript:alert(1)'),
    '/hostile': `${article(HOSTILE.replaceAll('<', '&lt;'), '<img src="/pixel.png">')}<script>fetch('/ran')</script>`,
    [encodeURI('/café')]: article('Coffee', 'Hot.'),
    [encodeURI('/новости')]: article('News', 'None.'),
    '/rtl': article('مرحبا بالعالم (2027)!', 'نص'),
    '/long': article(`${'Long '.repeat(39)}${FAMILY.repeat(3)}`, 'Text'),
    '*': '<title>Copy</title>',
  };
  return { ...(await serve(routes)), deadOutsideUrl: `${outside.url}dead` };
}
