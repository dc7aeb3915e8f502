import { articleParts } from './main-content/article.js';
import { removeClutter } from './main-content/clutter.js';
import { proseContainer } from './main-content/container.js';
import { removeLikelyFurniture, removeMarkedFurniture } from './main-content/furniture.js';
import { removeHidden } from './main-content/hidden.js';
import { actualKind, declaredKind } from './main-content/kind.js';
import { isTitle, markedMain } from './main-content/landmarks.js';
import { listingOf } from './main-content/listing.js';
import { leadingMenusOf, pagersOf } from './main-content/navigation.js';
import { select } from './main-content/selectors.js';
import { assembleStreamed } from './main-content/streamed.js';
import { drop } from './main-content/weight.js';
import { markCodeBlocks } from './markdown/code.js';
import { markFormulas } from './markdown/formula.js';
import { type Element, find } from './tree.js';

export interface ContentSelectors {
  /** A CSS selector for the main content. Where nothing matches, the content is found as usual. */
  content?: string;
  /** A CSS selector for what to leave out. */
  remove?: string;
  /** Is called if `content` matches. */
  onMatch?(): void;
}

/** The parts of a page that hold what it is about. In doubt it keeps text. It changes the tree. */
export function mainContent(page: Element, { content, remove, onMatch }: ContentSelectors): Element[] {
  assembleStreamed(page);
  const chosen = select(page, content);
  drop(page, select(page, remove));
  markFormulas(page);
  markCodeBlocks(page);
  if (chosen.length === 0) return findContent(page);
  onMatch?.();
  chosen.forEach(removeHidden);
  return chosen;
}

function findContent(page: Element): Element[] {
  const declared = declaredKind(page);
  removeHidden(page);
  removeMarkedFurniture(page, declared);
  const grid = listingOf(markedMain(page) ?? page, declared);
  const expected = grid ? 'listing' : declared;
  removeLikelyFurniture(page, expected, grid);
  const main = markedMain(page, expected) ?? page;
  const title = find(main, isTitle) ?? find(page, isTitle);
  const kind = actualKind(expected, main);
  drop(main, pagersOf(main));
  if (main === page && (kind === 'manual' || kind === 'other')) drop(main, leadingMenusOf(main));
  removeClutter(main, kind, title, grid);
  const parts = kind === 'article' ? articleParts(main, title) : [proseContainer(main, kind, title)];
  return title && !parts.some((part) => find(part, isTitle)) ? [title, ...parts] : parts;
}
