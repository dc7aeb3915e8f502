import { CONTAINERS } from '../tags.js';
import { type Element, findAll, hasInside, type Test, tagged, textOf } from '../tree.js';
import type { PageKind } from './kind.js';
import { isImage, isRowOfCards, pathTo, priceOf } from './landmarks.js';
import { named, openingOf } from './names.js';
import { drop, lengthOf, sum } from './weight.js';

const isQuote = tagged('blockquote');
const isHeaderCell = tagged('th');
const isButton = named('btn button');
const isFilter = named('filters? facets? sort dropdown');

const isAroundArticle = named(`author byline bio meta date dateline timestamp tags caption credit rating print
  related recommended popular trending read-more more-stories post-nav toc table-of-contents sidebar widget-area footer
  share sharing social cta subscribe subscription signup promo sponsored ads? advert banner`);
const isAroundPost = named(`signature sig avatar flair badges? stats post-profile user-extras user-title user-info
  user-details author-info author-pane reactions? likes share actions? buttons controls tools menu dropdown pagination
  notices? guest cta related similar suggested sidebar footer`);
const isAroundProduct = named(`reviews? related recommendations? recommended upsell cross-sell recently promo cart share
  menu nav navigation sidebar footer banner actions legal`);

/** The headings of boxes that lead away from the page. */
const LEADS_AWAY = new RegExp(
  `^(?:${[
    '(?:related|similar|recommended|suggested|more|latest|recent|popular|trending|other|most)(?: \\w+){0,2} ' +
      '(?:posts|articles|stories|news|products|items|threads|topics|content|resources|pages|searches|read|popular|for you)',
    'related|recently viewed.*|more from .*|read (?:next|more)|up next|keep reading|from (?:the|our) blog',
    'you (?:may|might) (?:also )?(?:like|enjoy|be interested).*|(?:customers|people) (?:also|who).*|frequently bought.*',
    'about the authors?|share this.*|subscribe to.*|sign up for.*|leave a (?:comment|reply).*',
  ].join('|')}):?$`,
  'i',
);

function leadsAway(element: Element): boolean {
  const opening = CONTAINERS.has(element.name) ? openingOf(element) : element;
  return lengthOf(opening) < Math.min(80, lengthOf(element)) && LEADS_AWAY.test(textOf(opening).trim());
}

/** A button that opens a panel is its heading, and stays. */
function isControl(element: Element): boolean {
  const { name, attributes } = element;
  if (lengthOf(element) >= 40 || attributes['aria-expanded'] !== undefined) return false;
  return name === 'label' || attributes.role === 'button' || isButton(element);
}

interface ClutterRule {
  on: PageKind[];
  test: Test;
  /** An element with more than this share of the prose is the content, whatever it looks like. */
  most?: number;
}

/** No rule applies to a manual. */
const RULES: ClutterRule[] = [
  { on: ['article', 'thread', 'product', 'other'], test: isControl },
  { on: ['article', 'thread', 'product', 'other'], test: leadsAway, most: 0.4 },
  { on: ['article', 'product', 'other'], test: ({ name, paragraphs }) => name === 'form' && paragraphs < 300 },
  { on: ['article'], test: isAroundArticle },
  { on: ['article'], test: ({ name, attributes }) => name === 'figcaption' || attributes.itemprop === 'author' },
  { on: ['article'], test: isRowOfCards, most: 0.4 },
  { on: ['thread'], test: isAroundPost },
  { on: ['thread'], test: (element) => element.name === 'aside' && !hasInside(element, isQuote) },
  { on: ['product'], test: isAroundProduct, most: 0.7 },
  { on: ['product', 'other'], test: (element) => isFilter(element) && !hasInside(element, isImage) },
];

/**
 * The outermost parts that pass. Running text, code and tables lose no part of themselves, whatever it is called,
 * except for the tables in which older forums lay out their posts.
 */
function findParts(content: Element, kind: PageKind, passes: Test): Element[] {
  const parts: Element[] = [];
  findAll(content, (element) => {
    const { name, paragraphs } = element;
    if (passes(element)) return parts.push(element) > 0;
    if (name === 'table') return kind !== 'thread' || hasInside(element, isHeaderCell);
    return name === 'pre' || (name === 'p' && paragraphs > 0);
  });
  return parts;
}

/** Removes what stands among the content of this kind of page, and is no part of it. */
export function removeClutter(content: Element, kind: PageKind, title: Element | undefined): void {
  if (kind === 'manual') return;
  const kept = new Set([...pathTo(title), ...pathTo(kind === 'product' ? priceOf(content, title) : undefined)]);
  const mayGo: Test = (element) => element.code === 0 && !kept.has(element);
  for (const { test, most = 0.3 } of RULES.filter(({ on }) => on.includes(kind))) {
    const found = findParts(
      content,
      kind,
      (element) => element.prose <= most * content.prose && mayGo(element) && test(element),
    );
    // A rule that would take most of the page has mistaken a list of posts or products for something else.
    if (sum(found, lengthOf) <= Math.max(most, 0.5) * lengthOf(content)) drop(content, found);
  }
  const isRepeat = repeats();
  drop(
    content,
    findParts(content, kind, (element) => isRepeat(element) && mayGo(element)),
  );
}

const isRepeatable = tagged('div section article aside ul li blockquote figure a');

/** Makes a test for a box whose text came before: a copy for small screens, a carousel's loop, a quoted post. */
function repeats(): Test {
  const seen = new Set<string>();
  return (element) => {
    const length = lengthOf(element);
    const isWrapped = element.parent !== undefined && lengthOf(element.parent) === length;
    if (length < 80 || length > 50_000 || isWrapped || !isRepeatable(element)) return false;
    return seen.size === seen.add(textOf(element).replace(/\s+/g, '')).size;
  };
}
