import { type CheerioAPI, load } from 'cheerio';
import { type ChildNode, DomHandler } from 'domhandler';
import { adapter } from 'parse5-htmlparser2-tree-adapter';
import { InputError } from '../model/errors.js';
import type { ResponseContent } from './content.js';
import { type ParserEvents, parseMarkup } from './parser.js';

/** The standard's parser slows down with the square of the nesting, and cheerio recurses through it. */
const MAX_NESTING = 2000;
/** So many take about 300 MB. */
const MAX_ELEMENTS = 500_000;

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
 * cheerio's version of domhandler: the class fields of the next one make parsing 50% slower on Node 20.
 */
class TreeBuilder extends DomHandler implements ParserEvents {
  elementCount = 0;
  #hasBody = false;
  #hasStrays = false;

  get needsRepair(): boolean {
    return this.#hasStrays || !this.#hasBody;
  }

  override onopentag(name: string, attributes: Record<string, string>): void {
    const parent = this.tagStack.at(-1);
    if (this.tagStack.length > MAX_NESTING) {
      throw new InputError(`The page nests more than ${MAX_NESTING} elements, which is too deep for $`);
    }
    if (++this.elementCount > MAX_ELEMENTS) {
      throw new InputError(`The page has more than ${MAX_ELEMENTS} elements, which is too many for $`);
    }
    if (name === 'body') this.#hasBody = true;
    if (PARENTS.get(name)?.includes(parent && 'name' in parent ? parent.name : '') === false) this.#hasStrays = true;
    super.onopentag(name, attributes);
  }

  override oncomment(text: string): void {
    super.oncomment(text);
    this.oncommentend();
  }

  ondoctype(text: string): void {
    this.onprocessinginstruction('!doctype', text);
  }
}

/**
 * Cheerio's own parser follows the HTML standard, but is several times slower than ours. So it gets only the pages that
 * need it, for `$('body')` and `$('tbody > tr')` to find what they find in a browser.
 */
export function loadDom({ html, isHtml, mediaType }: ResponseContent, baseURI: string): CheerioAPI {
  const xmlMode = !isHtml && mediaType.essence?.endsWith('xml') === true;
  const tree = new TreeBuilder(undefined, { xmlMode });
  parseMarkup(html, tree, { isXml: xmlMode, deepest: Infinity });
  const repaired = tree.needsRepair && !xmlMode && loadAsBrowser(html, baseURI, tree.elementCount);
  return repaired || load(tree.root, { baseURI, xml: { xmlMode, encodeEntities: 'utf8' } });
}

/**
 * Each `load` makes classes, which live until a full collection and keep the tree alive that long. Cutting it off once
 * a hook is done halves the time that `$` takes. Should the hook have kept `$`, the page is parsed again on first use.
 */
export function releaseDom($: CheerioAPI, content: ResponseContent): void {
  const [root] = $.root();
  if (!root) return;
  const attach = (value: ChildNode[]): ChildNode[] => {
    Object.defineProperty(root, 'children', { value, writable: true });
    for (const child of value) child.parent = root;
    return value;
  };
  Object.defineProperty(root, 'children', {
    get: () => attach(loadDom(content, '').root()[0]?.children ?? []),
    set: attach,
  });
}

class TooManyCopies extends Error {}

/**
 * A browser copies each unclosed `<b>` into every later block, so a small page can grow with the square of its size.
 * For such a page this returns nothing, and the tree as it is written has to do.
 */
function loadAsBrowser(html: string, baseURI: string, writtenElements: number): CheerioAPI | undefined {
  let room = Math.min(10 * writtenElements + 1000, MAX_ELEMENTS);
  const createElement: typeof adapter.createElement = (...given) => {
    if (--room < 0) throw new TooManyCopies();
    return adapter.createElement(...given);
  };
  try {
    return load(html, { baseURI, scriptingEnabled: false, treeAdapter: { ...adapter, createElement } });
  } catch (error) {
    if (error instanceof TooManyCopies) return undefined;
    throw error;
  }
}
