import { type Options, usesBrowser } from '../model/options.js';
import { toPattern } from '../model/patterns.js';
import type { ResponseContent } from './content.js';

/** With less text than this, a page says no more than "Loading". */
const NO_TEXT = 25;
/** With less than this, it may be a heading and a notice around the place that scripts fill. */
const LITTLE_TEXT = 250;
/** Most pages show within this that they are no shell, which saves copying all of their body. */
const START_BYTES = 12_000;

/** Elements whose text is not the page's own content. */
const SKIPPED = 'script|style|title|template|noscript|svg|nav|header|footer|aside';
const TOKEN = new RegExp(`<!--|<(${SKIPPED})(?=[\\s/>])|<([^<>]*)>|([^<]+)`, 'gi');
const PROGRAM = /<script(?![^<>]*\btype\s*=\s*["']?application\/(?:ld\+)?json)[\s>]/i;
/** An element that scripts can find to fill, such as `<div id="root">` or `<app-root>`. */
const MOUNT_POINT = /^(?:main\b|[a-z]+-|(?:div|section|ul|ol|tbody)\s(?:.*\s)?id\s*=)/is;
const PLACEHOLDER = /^(?:loading|please wait)\b|\b(?:enable|requires?) javascript/i;

/**
 * Whether a page has scripts and next to no content of its own, so that a reader would see what the scripts add.
 * It stops at the first few lines of real text, so an ordinary page costs very little.
 */
export function isShell({ isHtml, body }: ResponseContent): boolean {
  if (!isHtml) return false;
  // The markup is ASCII, and the text is only measured.
  if (body.length > START_BYTES && textIn(body.toString('latin1', 0, START_BYTES)).length >= LITTLE_TEXT) return false;
  const html = body.toString('latin1');
  const { length, hasGap } = textIn(html);
  return length < (hasGap ? LITTLE_TEXT : NO_TEXT) && PROGRAM.test(html);
}

/** How much text of its own a page has, up to a little, and whether it has a place that scripts are to fill. */
function textIn(html: string): { length: number; hasGap: boolean } {
  let length = 0;
  let hasGap = false;
  let isInEmptyMount = false;
  TOKEN.lastIndex = 0;
  for (let token = TOKEN.exec(html); token && length < LITTLE_TEXT; token = TOKEN.exec(html)) {
    const [, skipped, tag, text] = token;
    if (tag !== undefined) {
      hasGap ||= isInEmptyMount && tag.startsWith('/');
      isInEmptyMount ||= MOUNT_POINT.test(tag);
    } else if (text === undefined) {
      const end = new RegExp(skipped ? `</${skipped}\\s*>` : '-->', 'gi');
      end.lastIndex = TOKEN.lastIndex;
      TOKEN.lastIndex = end.test(html) ? end.lastIndex : html.length;
    } else if (text.trim()) {
      const words = text.trim().replace(/\s+/g, ' ');
      length += words.length;
      hasGap ||= PLACEHOLDER.test(words);
      isInEmptyMount = false;
    }
  }
  return { length, hasGap };
}

/** Returns the test for whether `render` asks for a browser at a URL, whatever the page holds. */
export function renderFilter(options: Options): (url: string) => boolean {
  const { render = usesBrowser(options) && !options.renderAuto } = options;
  if (typeof render === 'boolean') return () => render;
  const patterns = render.map(toPattern);
  return (url) => patterns.some((pattern) => pattern.test(url));
}
