import { type Element, find, findAll, isElement, type Node, textOf } from '../tree.js';

/** The name of an element whose only child is a formula's TeX, between its dollar signs. No tag can have it. */
export const FORMULA = '$';

/** KaTeX, MathJax, MediaWiki and Sphinx put one of these around a formula, and often draw it a second time inside. */
const WRAPPER = /(?:^|\s)(?:katex(?:-display)?|mwe-math-element|MathJax\w*|math|arithmatex)(?:\s|$)/;
const DELIMITED = /^(?:\\[([]|\$\$?)(.*[^$])(?:\\[)\]]|\$\$?)$/s;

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

function replace(element: Element): void {
  const [source, second] = isSource(element) ? [element] : findAll(element, isSource);
  const text = textOf(element).trim();
  const isSection = second !== undefined || (source !== element && find(element, ({ name }) => name === 'p'));
  const tex = isSection ? undefined : source ? texOf(source) : DELIMITED.exec(text)?.[1];
  if (tex === undefined) {
    markFormulas(element);
    return;
  }
  const { display, type = '' } = source?.attributes ?? {};
  const dollars =
    display === 'block' || type.includes('display') || (!source && /^(?:\\\[|\$\$)/.test(text)) ? '$$' : '$';
  // In TeX a space after `<` means nothing, and in Markdown it keeps a formula from being read as a tag.
  const line = tex
    .replace(/\s+/g, ' ')
    .replace(/<(?=\S)/g, '< ')
    .replaceAll('](', '] (')
    .trim();
  element.name = FORMULA;
  element.children = line ? [dollars + line + dollars] : [];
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
