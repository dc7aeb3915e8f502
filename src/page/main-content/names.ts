import { CONTAINERS, HEADINGS } from '../tags.js';
import { type Element, isElement, type Test, textOf } from '../tree.js';
import { lengthOf } from './weight.js';

/** Classes that tell an element's state, style or subject, and not what it is: `has-sidebar`, `md:menu`, `tag-social`. */
const DESCRIBES = /^(?:tag|category|has|no|is)-|[[:]|with-|content-sidebar|-enabled|-active/;

/**
 * Makes a test for whether a class or the id of an element holds one of these words, in any of the usual spellings:
 * `user-info` stands for `user_info`, `userinfo` and `postUserInfo` too. A word may be a regular expression.
 */
export function named(list: string): Test {
  const words = list
    .replace(/-(\w)/g, (_, letter) => `[-_]*[${letter}${letter.toUpperCase()}]`)
    .trim()
    .split(/\s+/);
  // Generated class names are full of pairs such as `Ad`.
  const capitalized = words
    .filter((word) => word !== 'ads?')
    .map((word) => word.charAt(0).toUpperCase() + word.slice(1));
  const pattern = new RegExp(`(?:(?<![a-zA-Z\\d])(?:${words.join('|')})|${capitalized.join('|')})(?![a-z])`);
  const isTelling = (name: string): boolean => pattern.test(name) && !DESCRIBES.test(name);
  return (element) => {
    const { class: classes, id } = element.attributes;
    if (classes && pattern.test(classes) && classes.split(/\s+/).some(isTelling)) return true;
    return id !== undefined && pattern.test(id) && !isAnchor(element, id);
  };
}

const lettersOf = (text: string): string => text.toLowerCase().replace(/[^a-z]/g, '');

/** An id that is made from a heading, such as `cookie-objects`, says what the text is about, and not what it is. */
function isAnchor(element: Element, id: string): boolean {
  if (!CONTAINERS.has(element.name) || !/^[\w-]+$/.test(id)) return true;
  const opening = openingOf(element);
  if (!HEADINGS.has(opening.name)) return false;
  return (element.name === 'section' && id.includes('-')) || lettersOf(textOf(opening)).includes(lettersOf(id));
}

/** The heading that an element's text begins with, or else the innermost element that it begins in. */
export function openingOf(element: Element): Element {
  const first = element.children.find((child) => (isElement(child) ? lengthOf(child) > 0 : child.trim()));
  return first && isElement(first) && !HEADINGS.has(element.name) ? openingOf(first) : element;
}
