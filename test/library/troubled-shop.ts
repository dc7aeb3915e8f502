import { fileURLToPath } from 'node:url';
import { type Hit, redirectTo, serve, times } from '../support/site.js';

export const SHOP_CRAWLER = fileURLToPath(new URL('troubled-crawler.ts', import.meta.url));
export const PRODUCTS = times(60, (i) => `Product ${i}`).sort();

const PER_PART = 10;
const REQUESTS_PER_SESSION = 25;
const BLOCK_MS = 3000;

const part = (n: number) =>
  times(PER_PART, (i) => `<a href="/product/${n * PER_PART + i}">A product that is well worth its price</a>`).join('');

const LIST = `<!doctype html><title>Catalogue</title><a href="/logout">Sign out</a><div id="items">${part(0)}</div>
  <button id="more">More</button><script>
  let n = 1;
  more.onclick = async () => {
    items.insertAdjacentHTML('beforeend', await (await fetch('/part/' + n)).text());
    if (++n === ${PRODUCTS.length / PER_PART}) more.remove();
  };
  </script>`;

/**
 * A shop whose sessions expire, whose list has a "load more" button, and which twice answers everything with a block
 * page of status 200: while the list is loading, and among the products.
 */
export async function serveTroubledShop() {
  const seen = { sessions: 0, blockPages: 0 };
  let [left, served, blockedUntil] = [0, 0, 0];
  function answer({ path, headers }: Hit) {
    if (Date.now() < blockedUntil)
      return `<title>One moment</title><p>We check your browser. Case ${++seen.blockPages}`;
    if (headers.cookie !== `sid=${seen.sessions}` || left-- <= 0) return redirectTo('/login');
    if (++served === 3 || served === 45) blockedUntil = Date.now() + BLOCK_MS;
    const [, kind, n] = path.split('/');
    if (kind === 'product') return `<title>Product ${n}</title><h1>Product ${n}</h1><p>It costs ${n} dollars.`;
    return kind === 'part' ? part(Number(n)) : LIST;
  }
  const site = await serve({
    '/login': '<title>Sign in</title><form><input type="password"></form>',
    '/session'({ body }) {
      if (body !== 'password=sesame') return { status: 403 };
      left = REQUESTS_PER_SESSION;
      return { status: 204, headers: { 'set-cookie': `sid=${++seen.sessions}` } };
    },
    '*': answer,
  });
  return { ...site, seen };
}
