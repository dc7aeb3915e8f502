import { type Element, hasInside, isElement, tagged, textOf, walk } from '../tree.js';
import { named } from './names.js';
import { lengthOf, sum } from './weight.js';

/** What is clutter depends on this: a list of links is the content of a manual's index, and noise in an article. */
export type PageKind = 'manual' | 'thread' | 'article' | 'product' | 'listing' | 'other';

/** Matched against the lines of `declarationsOf`. The first match decides. */
const SIGNS: [PageKind, RegExp][] = [
  ['thread', /^type=(DiscussionForumPosting|QAPage)|^generator=(Discourse|vBulletin)/im],
  ['manual', /^generator=.*(doc|sphinx|vitepress|doxygen|starlight|gitbook)/im],
  ['manual', /^type=(TechArticle|APIReference)|^docsearch:|^url=.*(\/\/docs\.|\/docs?\/)/im],
  ['thread', /^url=.*(\/\/forums?\.|\/forums?\/|(view|show)(topic|thread)|\/threads?\/|\/topic\/\d|\/comments\/)/im],
  ['article', /^type=(\w*Article|BlogPosting)$/m],
  ['thread', /^posts$/m],
  ['product', /^type=product/im],
  ['listing', /^type=(CollectionPage|SearchResultsPage)|^url=.*\/(collections|(product-)?category)\//m],
  ['article', /^type=article|^article:published_time|^articleBody/im],
];

const mayBeArticleBody = tagged('body article section div');
const isArticleBody = named(`entry-content post-content post-body article-content article-body article-text story-body
  story-content blog-content single-post`);

const isPost = named('post-body post-message message-body');

/** What a page says that it is. */
export function declaredKind(page: Element): PageKind {
  const declarations = declarationsOf(page);
  return SIGNS.find(([, sign]) => sign.test(declarations))?.[0] ?? 'other';
}

/** Many shops and lists call each of their pages an article, and many manuals do not say what they are. */
export function actualKind(declared: PageKind, content: Element): PageKind {
  if (declared === 'listing' && content.code > 0) return 'manual';
  const isUnknown = declared === 'other' || (declared === 'article' && !readsAsArticle(content));
  if (!isUnknown) return declared;
  return content.code > 0 ? 'manual' : 'other';
}

/** Half of it is paragraphs, or else many of its paragraphs stand in one long run. */
function readsAsArticle(content: Element): boolean {
  const enough = Math.max(1000, 0.4 * content.paragraphs);
  const isLongRun = ({ paragraphs, children }: Element): boolean =>
    paragraphs >= enough &&
    sum(children.filter(isElement), (child) => (child.name === 'p' ? child.paragraphs : 0)) >= enough;
  return content.paragraphs >= lengthOf(content) / 2 || isLongRun(content) || hasInside(content, isLongRun);
}

/** A line for each thing that the page's meta tags, JSON-LD, microdata and classes say of it. */
function declarationsOf(page: Element): string {
  const lines = new Set<string>();
  let posts = 0;
  walk(page, (element) => {
    const { name, attributes } = element;
    if (name === 'meta') {
      const key = attributes.property ?? attributes.name ?? '';
      lines.add(`${key.replace('og:', '')}=${attributes.content?.slice(0, 200)}`);
    } else if (name === 'link' && attributes.rel === 'canonical') {
      lines.add(`url=${attributes.href}`);
    } else if (name === 'script' && attributes.type === 'application/ld+json') {
      for (const [, type] of textOf(element).matchAll(/"@type"\s*:[\s[]*"(\w+)"/g)) lines.add(`type=${type}`);
    } else if (mayBeArticleBody(element)) {
      if (attributes.itemprop === 'articleBody' || isArticleBody(element)) lines.add('articleBody');
      if (isPost(element)) posts++;
      if (attributes.itemtype) lines.add(`type=${attributes.itemtype.split('/').at(-1)}`);
    }
  });
  if (posts >= 3) lines.add('posts');
  return [...lines].join('\n');
}
