import { CONTAINERS } from '../tags.js';
import { type Element, findAll, hasInside, type Test, tagged, textOf } from '../tree.js';
import type { PageKind } from './kind.js';
import { isImage, isRowOfCards, pathTo, priceOf } from './landmarks.js';
import { named, openingOf } from './names.js';
import { repeatedBoxes, repeatedLines } from './repeats.js';
import { drop, lengthOf, sum } from './weight.js';

const isQuote = tagged('blockquote');
const isHeaderCell = tagged('th');
const isButton = named('btn button');
const isFilter = named('filters? facets? sort dropdown');
const isSideMenu = named('nav navigation');
const isSignature = named('signature');

const isAroundArticle = named(`author byline bio meta date dateline timestamp tags caption credit rating print
  related recommended popular trending read-more more-stories post-nav toc table-of-contents sidebar widget-area footer
  share sharing social cta subscribe subscription signup promo sponsored ads? advert banner`);
const isAroundPost = named(`sig avatar flair badges? stats post-profile user-extras user-title user-info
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

const LOG_IN = /^\s*(?:log|sign) ?in\b/i;

/** A small box such as "You must log in to reply". */
const asksToLogIn: Test = (element) =>
  element.name === 'div' &&
  element.linked > 0 &&
  lengthOf(element) < 200 &&
  hasInside(element, (part) => part.name === 'a' && part.linked < 30 && LOG_IN.test(textOf(part)));

/** A tag that has words around it is part of a sentence. */
const isBreadcrumbsOrTag: Test = ({ attributes: { itemtype, rel }, parent }) =>
  itemtype?.endsWith('/BreadcrumbList') || (rel === 'tag' && (parent?.prose ?? 0) < 15);

const isPostNumber: Test = (element) =>
  element.name === 'a' && element.linked < 8 && element.parent?.prose === 0 && /^\s*#\d+\s*$/.test(textOf(element));

interface ClutterRule {
  on: PageKind[];
  test: Test;
  /** An element with more than this share of the prose is the content, whatever it looks like. */
  most?: number;
}

/** No rule applies to a manual. */
const RULES: ClutterRule[] = [
  {
    on: ['article', 'thread', 'product', 'listing', 'other'],
    test: (element) => isControl(element) || asksToLogIn(element) || isBreadcrumbsOrTag(element),
  },
  // Leading to other pages is what a listing is for.
  { on: ['article', 'thread', 'product', 'other'], test: leadsAway, most: 0.4 },
  {
    on: ['article', 'product', 'listing', 'other'],
    test: ({ name, paragraphs }) => name === 'form' && paragraphs < 300,
  },
  { on: ['article'], test: isAroundArticle },
  { on: ['article'], test: ({ name, attributes }) => name === 'figcaption' || attributes.itemprop === 'author' },
  { on: ['article'], test: isRowOfCards, most: 0.4 },
  { on: ['thread'], test: (element) => isAroundPost(element) || isPostNumber(element) },
  { on: ['thread'], test: isSignature, most: 0.5 },
  { on: ['thread'], test: (element) => element.name === 'aside' && !hasInside(element, isQuote) },
  { on: ['product'], test: isAroundProduct, most: 0.7 },
  { on: ['product', 'listing', 'other'], test: (element) => isFilter(element) && !hasInside(element, isImage) },
  { on: ['listing', 'other'], test: (element) => element.paragraphs === 0 && isSideMenu(element) },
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
export function removeClutter(
  content: Element,
  kind: PageKind,
  title: Element | undefined,
  grid: Element | undefined,
): void {
  if (kind === 'manual') return;
  const price = kind === 'product' ? priceOf(content, title) : undefined;
  const kept = new Set([...pathTo(title), ...pathTo(price), ...pathTo(grid)]);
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
  const isShopOrList = kind === 'product' || kind === 'listing';
  for (const isRepeat of isShopOrList ? [repeatedBoxes(), repeatedLines()] : [repeatedBoxes()]) {
    drop(
      content,
      findParts(content, kind, (element) => isRepeat(element) && mayGo(element)),
    );
  }
}
