import { select } from './main-content/selectors.js';
import { names, UNSEEN } from './tags.js';
import { type Element, findAll, isElement, type Node, removeAll } from './tree.js';

export interface ContentSelectors {
  /** A CSS selector for the main content. Where nothing matches, the content is found as usual. */
  content?: string;
  /** A CSS selector for what to leave out. */
  remove?: string;
}

const NOT_TEXT = names('svg canvas object embed audio video select textarea input dialog');
const HIDING_STYLE = /display\s*:\s*none|visibility\s*:\s*hidden/i;

function isUnseen({ name, attributes: { hidden, role, style } }: Element): boolean {
  if (UNSEEN.has(name) || NOT_TEXT.has(name)) return true;
  if (name === 'html' || name === 'body' || role === 'tabpanel' || hidden === 'until-found') return false;
  return hidden !== undefined || (style !== undefined && HIDING_STYLE.test(style));
}

export function mainContent(page: Element, { content, remove }: ContentSelectors): Element[] {
  const chosen = select(page, content);
  const unwanted = new Set(select(page, remove));
  const isDropped = (element: Element): boolean => unwanted.has(element) || isUnseen(element);
  for (const root of chosen.length > 0 ? chosen : [page]) removeAll(root, isDropped);
  return chosen.length > 0 ? chosen.filter((root) => !unwanted.has(root)) : [findContent(page)];
}

/** Characters of text outside links, and inside them. */
interface Weight {
  prose: number;
  linked: number;
}

const FURNITURE_ROLES = names('navigation banner contentinfo search menu menubar tablist toolbar dialog alertdialog');
const FURNITURE_WORDS = `nav|navbar|navigation|navheader|navfooter|menu|sidebar|footer|masthead|breadcrumbs?|pagination
  |cookies?|consent|share|sharing|social|related|comments|ads?|advertisement|promo|newsletter`.replace(/\s/g, '');
const FURNITURE_CLASS = new RegExp(`(?:^|[\\s_-])(?:${FURNITURE_WORDS})(?:$|[\\s_-])`, 'i');
/** An id is often made from a heading, such as `cookie-objects`, so only a whole one counts. */
const FURNITURE_ID = new RegExp(`^(?:(?:site|page|main|top|global)[_-]?)?(?:${FURNITURE_WORDS})$`, 'i');
const CONTAINERS = names('div section article aside header form ul ol td center');
const PERMALINK_CLASS = /(?:^|\s)(?:headerlink|hash-link|header-anchor|anchor-link|skip-link|mw-editsection)(?:$|\s)/;

/** An unmarked part of a page is clearly its main content only with this much prose, and this share of all of it. */
const CLEAR_PROSE = 1000;
const CLEAR_SHARE = 0.75;

/** What the page is about, without navigation and footers. In doubt it keeps text, and at worst it keeps all. */
function findContent(page: Element): Element {
  const scales = new Scales();
  const marked = scales.heaviest(findAll(page, isMain));
  const root = marked ?? page;
  const pruned = prune(root, marked !== undefined, scales, scales.weigh(root).prose);
  const content = soleArticle(pruned, scales) ?? (marked ? pruned : densest(pruned, scales));
  if (scales.total(content) === 0) return page;
  const [title] = findAll(content, isTitle).length > 0 ? [] : findAll(pruned, isTitle);
  return {
    name: 'div',
    attributes: {},
    parent: undefined,
    children: title ? [title, ...content.children] : content.children,
  };
}

const isMain = ({ name, attributes }: Element): boolean => name === 'main' || attributes.role === 'main';
const isTitle = ({ name }: Element): boolean => name === 'h1';

/** `inContent` says that the page itself marks this part as content. */
function prune(element: Element, inContent: boolean, scales: Scales, allProse: number): Element {
  if (element.name === 'pre') return element;
  const inside = inContent || element.name === 'article';
  const children: Node[] = [];
  for (const child of element.children) {
    if (!isElement(child)) children.push(child);
    else if (!isFurniture(child, inside, scales, allProse)) children.push(prune(child, inside, scales, allProse));
  }
  return { ...element, children };
}

function isFurniture(element: Element, inContent: boolean, scales: Scales, allProse: number): boolean {
  const { name, attributes } = element;
  const { role = '', id = '', class: classes = '' } = attributes;
  if (name === 'nav' || name === 'noscript' || FURNITURE_ROLES.has(role) || PERMALINK_CLASS.test(classes)) return true;
  if (name === 'button') return attributes['aria-expanded'] === undefined;
  if (name === 'footer') return true;
  if (!CONTAINERS.has(name)) return false;
  const isSuspect =
    name === 'aside' ||
    role === 'complementary' ||
    (name === 'header' && !inContent) ||
    FURNITURE_CLASS.test(classes) ||
    FURNITURE_ID.test(id);
  if (!isSuspect || role === 'note' || classes.includes('footnote')) return false;
  const { prose, linked } = scales.weigh(element);
  // A wrapper such as `<div class="has-sidebar">` holds the page itself.
  if (prose > allProse / 2) return false;
  if (name === 'header') return linked > 0 || findAll(element, isTitle).length === 0;
  return !inContent || linked > prose / 2;
}

/** A list of articles has none that stands out, and stays whole. */
function soleArticle(root: Element, scales: Scales): Element | undefined {
  const article = scales.heaviest(findAll(root, ({ name }) => name === 'article'));
  return article && isClear(article, root, scales) ? article : undefined;
}

/** The container that has the most prose for the fewest links. */
function densest(root: Element, scales: Scales): Element {
  const score = (element: Element): number => scales.weigh(element).prose - 2 * scales.weigh(element).linked;
  let best = root;
  for (let node: Element | undefined = root; node && isClear(node, root, scales); ) {
    if (CONTAINERS.has(node.name) && score(node) > score(best) + scales.weigh(root).prose / 10) best = node;
    node = node.children.filter(isElement).find((child) => isClear(child, root, scales));
  }
  return best;
}

function isClear(part: Element, whole: Element, scales: Scales): boolean {
  return scales.weigh(part).prose >= Math.max(CLEAR_PROSE, CLEAR_SHARE * scales.weigh(whole).prose);
}

/** Weighs each element once. */
class Scales {
  readonly #weights = new Map<Element, Weight>();

  weigh(element: Element): Weight {
    const known = this.#weights.get(element);
    if (known) return known;
    let [prose, linked] = [0, 0];
    for (const child of element.children) {
      const weight = isElement(child) ? this.weigh(child) : { prose: child.trim().length, linked: 0 };
      prose += weight.prose;
      linked += weight.linked;
    }
    const isLink = element.name === 'a' && element.attributes.href !== undefined;
    const weight = isLink ? { prose: 0, linked: prose + linked } : { prose, linked };
    this.#weights.set(element, weight);
    return weight;
  }

  total(element: Element): number {
    const { prose, linked } = this.weigh(element);
    return prose + linked;
  }

  /** Of those that have any text. */
  heaviest(elements: Element[]): Element | undefined {
    return elements.filter((one) => this.total(one) > 0).sort((a, b) => this.total(b) - this.total(a))[0];
  }
}
