// Signs in through a form, reads a page behind it, and signs in again whenever the session ends.
//   ripplecrawl crawl http://127.0.0.1:8080/account --crawler examples/login.ts --out orders
import { defineCrawler } from 'ripplecrawl';

const { SHOP_USER = 'demo', SHOP_PASSWORD = 'demo' } = process.env;

export default defineCrawler({
  // The crawl keeps the cookies that these requests get. It does not store the requests, so the password stays here.
  async login({ send, origin }) {
    const form = await send({ url: `${origin}/login` });
    const token = /name="token" value="(\w+)"/.exec(String(form.body))?.[1] ?? '';
    const { status } = await send({
      url: `${origin}/login`,
      headers: { 'content-type': 'application/x-www-form-urlencoded' },
      body: String(new URLSearchParams({ token, user: SHOP_USER, password: SHOP_PASSWORD })),
    });
    if (status >= 400) throw new Error(`The shop refused the login with HTTP ${status}`);
  },

  classify: ({ location }) => (location?.endsWith('/login') ? 'logged-out' : undefined),

  visit({ $, emit }) {
    for (const order of $('.order')) emit({ order: $(order).text() });
  },
});
