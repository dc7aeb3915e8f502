import type { ResponseContent } from './content.js';
import { collapsed } from './markdown/line.js';

/** With less text than this, a page says no more than "Loading". */
const NO_TEXT = 25;
/** With less than this, it may be a heading and a notice around the place that scripts fill. */
const LITTLE_TEXT = 250;

/** The ends of comments, and of the elements whose text is not the page's own content. */
const ENDS = new Map([
  ['!--', /-->/g],
  ...'script style title template noscript svg nav header footer aside'
    .split(' ')
    .map((name) => [name, new RegExp(`</${name}\\s*>`, 'gi')] as const),
]);
const SKIPPED = `!--|(?:${[...ENDS.keys()].slice(1).join('|')})(?=[\\s/>])`;
/** A run of tags, and then the start of something to skip, or else text. Longer runs could overflow the stack. */
const STEP = new RegExp(`((?:\\s*<(?!${SKIPPED})[^<>]*>?){0,500})\\s*(?:<(${SKIPPED})|([^<]*))`, 'iy');
const PROGRAM = /<script(?![^<>]*\btype\s*=\s*["']?application\/(?:ld\+)?json)[\s>]/i;
/** An element that scripts can find to fill, such as `<div id="root">` or `<app-root>`. */
const MOUNT_POINT = /<(?:main\b|[a-z]+-|(?:div|section|ul|ol|tbody)\s(?:[^<>]*\s)?id\s*=)/i;
const PLACEHOLDER = /^(?:loading|please wait)\b|\b(?:enable|requires?) javascript/i;

/** Text of the page's own, and the tags since the text before it. */
interface OwnText {
  tags: string;
  text: string;
}

/**
 * Whether a page has scripts and next to no content of its own, so that a reader would see what the scripts add.
 * It stops at the first few lines of real text, so an ordinary page costs very little.
 */
export function isShell(content: ResponseContent): boolean {
  if (!content.isHtml) return false;
  const { html } = content;
  const texts: OwnText[] = [];
  let [length, tags] = [0, ''];
  for (let position = 0; position < html.length; ) {
    STEP.lastIndex = position;
    const [, moreTags, skipped = '', written = ''] = STEP.exec(html) ?? [];
    position = STEP.lastIndex;
    tags += moreTags;
    const end = ENDS.get(skipped.toLowerCase());
    if (end) {
      end.lastIndex = position;
      position = end.test(html) ? end.lastIndex : html.length;
    } else if (written) {
      const text = collapsed(written).trim();
      // In bytes, since a script such as Chinese says more with each character.
      length += Buffer.byteLength(text);
      if (length >= LITTLE_TEXT) return false;
      texts.push({ tags, text });
      tags = '';
    }
  }
  return (length < NO_TEXT || [...texts, { tags, text: '' }].some(hasGap)) && PROGRAM.test(html);
}

/** Whether there is an empty element for scripts to fill, or a notice that they will. */
function hasGap({ tags, text }: OwnText): boolean {
  const mount = tags.search(MOUNT_POINT);
  return (mount >= 0 && tags.includes('</', mount)) || PLACEHOLDER.test(text);
}
