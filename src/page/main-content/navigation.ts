// Many manuals mark neither their menus nor their content, so their navigation is told from its place and its links.
import { HEADINGS } from '../tags.js';
import { ancestorsOf, type Element, find, findAll, hasInside, isElement, type Test, tagged } from '../tree.js';
import { isImage, pathTo } from './landmarks.js';
import { named } from './names.js';
import { lengthOf, sum } from './weight.js';

const isBox = tagged('p div ul table');
const isHeading: Test = (element) => HEADINGS.has(element.name) && lengthOf(element) > 0;
const isNamedTitle = named('title');
const isLinkWithinPage: Test = ({ name, attributes }) => name === 'a' && attributes.href?.startsWith('#') === true;
const isLogo: Test = (element) => element.name === 'a' && hasInside(element, isImage);
const isPagerLink: Test = ({ name, attributes: { rel = '', accesskey = '' } }) =>
  name === 'a' && (/^(?:next|prev|previous|up)$/i.test(rel) || /^[npu]$/i.test(accesskey));

/** The small boxes that lead to the next page, the previous one or the one above. */
export function pagersOf(page: Element): Element[] {
  const boxes = new Set(findAll(page, isPagerLink).flatMap((link) => ancestorsOf(link).find(isBox) ?? []));
  return [...boxes].filter(
    (box) =>
      box.paragraphs + box.code === 0 &&
      box.prose <= 2 * box.linked &&
      lengthOf(box) < 400 &&
      !hasInside(box, isHeading),
  );
}

/** The site's menus that stand before a page's first heading and its first paragraph, unless they are half the page. */
export function leadingMenusOf(page: Element): Element[] {
  const before = partsBefore(find(page, isHeading));
  const text = before.findIndex(({ paragraphs, code }) => paragraphs + code > 0);
  const menus = before.slice(0, text < 0 ? undefined : text).filter(isMenu);
  return page.paragraphs > 0 && sum(menus, lengthOf) < lengthOf(page) / 2 ? menus : [];
}

/** The outermost elements that end before one begins, in the page's order. */
function partsBefore(element: Element | undefined): Element[] {
  return [...pathTo(element)].reverse().flatMap((part) => {
    const siblings = part.parent?.children ?? [];
    return siblings.slice(0, siblings.indexOf(part)).filter(isElement);
  });
}

/** A table of contents, whose links stay on the page, is none. */
function isMenu(part: Element): boolean {
  if (lengthOf(part) === 0) return isLogo(part) || hasInside(part, isLogo);
  const linkedAway = part.linked - sum(findAll(part, isLinkWithinPage), lengthOf);
  return part.name !== 'a' && linkedAway > lengthOf(part) / 2 && !hasInside(part, isNamedTitle);
}
