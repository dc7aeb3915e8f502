import { names, UNSEEN } from '../tags.js';
import { type Element, findAll, removeAll } from '../tree.js';
import { named } from './names.js';
import { drop, weigh } from './weight.js';

const NOT_TEXT = names('svg select textarea input');
/** What these hold is shown only if something fails or is opened. */
const FALLBACKS = names('noscript canvas object audio video dialog');
const HIDING_STYLE = /display\s*:\s*none|visibility\s*:\s*hidden/i;
const HIDING_CLASS = /(?:^|\s)(?:hidden|hide|d-none)(?:\s|$)/;
/** As in `hidden md:block`, which hides an element only on small screens. */
const SHOWING_CLASS = /:(?:block|flex|grid|inline|table|contents)|\bd-\w\w-/;

const isForScreenReaders = named('sr-only visually-hidden screen-reader show-for-sr skip-link skip-to');
const isPanel = named('accordion collapse collapsible panel pane tabs? faq answer toggle spoiler');

/** Removes what a reader does not see, but not what is one click away or what only waits for scripts to show it. */
export function removeHidden(root: Element): void {
  const controlled = new Set<string | undefined>();
  removeAll(root, ({ name, attributes }) => {
    if (attributes['aria-controls']) controlled.add(attributes['aria-controls']);
    return UNSEEN.has(name) || NOT_TEXT.has(name);
  });
  weigh(root);

  const opensOnClick = (element: Element): boolean => {
    const { id, role, hidden } = element.attributes;
    if (isForScreenReaders(element) || FALLBACKS.has(element.name)) return false;
    // A hidden row is a folded branch of a tree, or on a later page of its table.
    if (role === 'tabpanel' || hidden === 'until-found' || element.name === 'tr') return true;
    const isInPanel = isPanel(element) || (element.parent !== undefined && isPanel(element.parent));
    return element.prose > element.linked && (controlled.has(id) || role === 'region' || isInPanel);
  };
  // Some sites hide a whole page until its scripts have run.
  const holdsThePage = ({ prose, paragraphs }: Element): boolean =>
    prose > Math.max(200, 0.6 * root.prose) && root.paragraphs - paragraphs < 1000;

  drop(
    root,
    findAll(root, (element) => isHidden(element) && !opensOnClick(element) && !holdsThePage(element)),
  );
}

function isHidden(element: Element): boolean {
  const { name, attributes } = element;
  const { hidden, style, class: classes } = attributes;
  if (name === 'html' || name === 'body') return false;
  if (hidden !== undefined || FALLBACKS.has(name) || (style !== undefined && HIDING_STYLE.test(style))) return true;
  if (classes === undefined) return false;
  return (
    isForScreenReaders(element) || (HIDING_CLASS.test(classes) && !SHOWING_CLASS.test(classes) && element.code === 0)
  );
}
