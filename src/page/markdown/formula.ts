import { type Element, find, findAll, hasInside, isElement, type Node, tagged, textOf } from '../tree.js';
import { collapsed } from './line.js';

/** The name of an element whose only child is a formula's TeX, between its dollar signs. No tag can have it. */
export const FORMULA = '$';

/** KaTeX, MathJax, MediaWiki and Sphinx put one of these around a formula, and often draw it a second time inside. */
const WRAPPER = /(?:^|\s)(?:katex(?:-display)?|mwe-math-element|MathJax\w*|math|arithmatex)(?:\s|$)/;
const DELIMITED = /^(\\[([]|\$\$?)(.*[^$])(?:\\[)\]]|\$\$?)$/s;

const isParagraph = tagged('p');
const isTexScript = ({ name, attributes }: Element): boolean =>
  name === 'script' && attributes.type?.startsWith('math/tex') === true;
const isSource = (element: Element): boolean => element.name === 'math' || isTexScript(element);
const isWrapper = ({ name, attributes }: Element): boolean =>
  name === 'mjx-container' || (attributes.class !== undefined && WRAPPER.test(attributes.class));

/** Replaces each formula, in whichever form the page has it, with its TeX. */
export function markFormulas(root: Element): void {
  const found = findAll(root, (element) => isSource(element) || isWrapper(element));
  const hasScripts = found.some(isTexScript);
  for (const element of found) {
    // MathJax 2 leaves its drawing of a formula beside the script that holds the source.
    if (hasScripts && element.attributes.class?.includes('MathJax')) element.children = [];
    else replace(element);
  }
}

/** The TeX in an element that holds one formula and nothing else, and whether it stands on a line of its own. */
function formulaIn(element: Element): { tex: string; isDisplayed: boolean } | undefined {
  const [source, second] = isSource(element) ? [element] : findAll(element, isSource);
  if (second || hasInside(element, isParagraph)) return undefined;
  if (source) {
    const { display, type } = source.attributes;
    return { tex: texOf(source), isDisplayed: display === 'block' || type?.includes('display') === true };
  }
  const [, opening, tex] = DELIMITED.exec(textOf(element).trim()) ?? [];
  return tex ? { tex, isDisplayed: opening === '\\[' || opening === '$$' } : undefined;
}

function replace(element: Element): void {
  const formula = formulaIn(element);
  if (!formula) {
    markFormulas(element);
    return;
  }
  // These spaces mean nothing in TeX, and keep Markdown from reading a tag or a link.
  const tex = collapsed(formula.tex)
    .replace(/<(?=\S)|\](?=\()/g, '$& ')
    .trim();
  const dollars = formula.isDisplayed ? '$$' : '$';
  element.name = FORMULA;
  element.children = tex ? [dollars + tex + dollars] : [];
}

function texOf(source: Element): string {
  if (source.name === 'script') return textOf(source);
  const annotation = find(source, ({ attributes }) => attributes.encoding === 'application/x-tex');
  return annotation ? textOf(annotation) : (source.attributes.alttext ?? fromMathMl(source));
}

function fromMathMl(node: Node): string {
  if (!isElement(node)) return node.trim();
  const parts = node.children.map(fromMathMl).filter((part, i) => part || isElement(node.children[i] ?? ''));
  const [a = '', b = '', c = ''] = parts;
  switch (node.name) {
    case 'annotation':
    case 'annotation-xml':
      return '';
    case 'mfrac':
      return `\\frac{${a}}{${b}}`;
    case 'msqrt':
      return `\\sqrt{${parts.join('')}}`;
    case 'mroot':
      return `\\sqrt[${b}]{${a}}`;
    case 'msup':
    case 'mover':
      return `${a}^{${b}}`;
    case 'msub':
    case 'munder':
      return `${a}_{${b}}`;
    case 'msubsup':
    case 'munderover':
      return `${a}_{${b}}^{${c}}`;
    case 'mtable':
      return `\\begin{matrix}${parts.join(' \\\\ ')}\\end{matrix}`;
    case 'mtr':
      return parts.join(' & ');
    case 'mfenced':
      return `(${parts.join(', ')})`;
    case 'mtext':
      return `\\text{${a}}`;
    default:
      return parts.join('');
  }
}
