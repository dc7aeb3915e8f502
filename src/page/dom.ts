import { type CheerioAPI, load } from 'cheerio';
import { DomHandler } from 'domhandler';
import { Parser } from 'htmlparser2';
import { InputError } from '../model/errors.js';
import type { ResponseContent } from './content.js';

/** Both parsers slow down with the square of the nesting, and cheerio recurses through it. */
const MAX_NESTING = 2000;

/** Where these stand anywhere else, a tag was left out that a browser would supply. */
const PARENTS = new Map([
  ['body', ['html']],
  ['tr', ['tbody', 'thead', 'tfoot']],
  ['td', ['tr']],
  ['th', ['tr']],
  ['li', ['ul', 'ol', 'menu']],
  ['dt', ['dl', 'div']],
  ['dd', ['dl', 'div']],
]);

/**
 * Builds the tree as it is written, and notices whether a browser would build another. The nodes are those of
 * cheerio's version of domhandler: the class fields of the next one make parsing half as slow again on Node 20.
 */
class TreeBuilder extends DomHandler {
  #hasBody = false;
  #hasStrays = false;

  get needsMending(): boolean {
    return this.#hasStrays || !this.#hasBody;
  }

  override onopentag(name: string, attributes: Record<string, string>): void {
    const parent = this.tagStack.at(-1);
    if (this.tagStack.length > MAX_NESTING) {
      throw new InputError(`The page nests more than ${MAX_NESTING} elements, which is too deep for $`);
    }
    if (name === 'body') this.#hasBody = true;
    if (PARENTS.get(name)?.includes(parent && 'name' in parent ? parent.name : '') === false) this.#hasStrays = true;
    super.onopentag(name, attributes);
  }
}

/**
 * Cheerio's own parser follows the HTML standard, but takes three times as long as htmlparser2. So it gets only the
 * pages that need it, for `$('body')` and `$('tbody > tr')` to find what they find in a browser.
 */
export function loadDom({ html, isHtml, mediaType }: ResponseContent, baseURI: string): CheerioAPI {
  const xmlMode = !isHtml && mediaType.essence?.endsWith('xml') === true;
  const tree = new TreeBuilder(undefined, { xmlMode });
  new Parser(tree, { xmlMode }).end(html);
  if (tree.needsMending && !xmlMode) return load(html, { baseURI, scriptingEnabled: false });
  return load(tree.root, { baseURI, xml: { xmlMode, encodeEntities: 'utf8' } });
}
