import { BLOCKS, HEADINGS } from '../tags.js';
import { type Element, hasInside, type Test, tagged, textOf } from '../tree.js';
import { lengthOf } from './weight.js';

const isRepeatable = tagged('div section article aside ul li blockquote figure a');
const squeezed = (element: Element): string => textOf(element).replace(/\s+/g, '');

/** Makes a test for a box whose text came before: a copy for small screens, a carousel's loop, a quoted post. */
export function repeatedBoxes(): Test {
  // Reading text is slow, so a box is read only once another of its length has come.
  const byLength = new Map<number, { first: Element; texts?: Set<string> }>();
  return (element) => {
    const length = lengthOf(element);
    const isWrapped = element.parent !== undefined && lengthOf(element.parent) === length;
    if (length < 80 || length > 50_000 || isWrapped || !isRepeatable(element)) return false;
    const earlier = byLength.get(length);
    if (!earlier) {
      byLength.set(length, { first: element });
      return false;
    }
    earlier.texts ??= new Set([squeezed(earlier.first)]);
    return earlier.texts.size === earlier.texts.add(squeezed(element)).size;
  };
}

const isBlockOfText: Test = (element) => BLOCKS.has(element.name) && lengthOf(element) > 0;

/**
 * Makes a test for a line that repeats the one before it, as a shop's card does for each size of screen. Short lines
 * may be the cells of a comparison, and stay.
 */
export function repeatedLines(): Test {
  let last: string | undefined;
  return (element) => {
    if (!isBlockOfText(element) || hasInside(element, isBlockOfText)) return false;
    const before = last;
    last = squeezed(element);
    return last === before && (last.length >= 15 || HEADINGS.has(element.name));
  };
}
