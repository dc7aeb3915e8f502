import { defineCrawler } from '../../src/authoring.js';

/** It says nothing of the block page, which the crawl has to notice by itself. */
export default defineCrawler({
  renderAuto: true,
  click: '#more',
  login: ({ send, origin }) => send({ url: `${origin}/session`, body: 'password=sesame' }),
  classify: ({ location }) => (location?.endsWith('/login') ? 'logged-out' : undefined),
  visit({ page, $, emit }) {
    if (page.url.endsWith('/typo')) throw new Error('A slip');
    if (page.url.includes('/product/')) emit($('h1').text());
  },
});
