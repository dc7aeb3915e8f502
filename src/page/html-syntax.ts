// The tokens of the HTML standard, as parts of regular expressions. Each part matches whatever follows its opening,
// if need be to the end of the page. So an expression made of them never fails, and never backtracks far.

export const SPACE = '\\t\\n\\f\\r ';
export const TAG_NAME = `[a-z][^${SPACE}/>]*`;
export const END_OF_NAME = `(?![^${SPACE}/>])`;

export const BEFORE_ATTRIBUTE = `[${SPACE}/]*`;
export const ATTRIBUTE_NAME = `[^${SPACE}/>][^${SPACE}/>=]*`;
const EQUALS = `[${SPACE}]*=[${SPACE}]*`;
/** Has three groups, of which at most one holds the value. */
export const CAPTURED_VALUE = `(?:${EQUALS}(?:"([^"]*)"?|'([^']*)'?|([^${SPACE}>]*)))?`;
export const ATTRIBUTE = `${ATTRIBUTE_NAME}(?:${EQUALS}(?:"[^"]*"?|'[^']*'?|[^${SPACE}>]*))?`;

/** Each repeat takes room on the stack of the expression, so the attributes past these are read as text. */
export const MOST_ATTRIBUTES = 2000;
export const ATTRIBUTES = `(?:${BEFORE_ATTRIBUTE}${ATTRIBUTE}){0,${MOST_ATTRIBUTES}}`;

/** After its `<`: a comment, a doctype, or something else that is read as a comment. */
export const COMMENT = `!--(?:-?>|[^]*?(?:--!?>|$))|(?:[!?]|/(?![a-z]))[^>]*>?`;

const ENDS_OF_RAW_TEXT = new Map(
  ['style', 'title', 'textarea', 'xmp', 'iframe', 'noembed', 'noframes'].map((name) => [
    name,
    new RegExp(`</${name}[${SPACE}/>]`, 'gi'),
  ]),
);
const IN_SCRIPT = new RegExp(`<(?:!(?=--)|/?script[${SPACE}/>])|-->`, 'gi');

/** The elements whose content is not markup. */
export const RAW_TEXT = new Set([...ENDS_OF_RAW_TEXT.keys(), 'script', 'plaintext']);

/** Where the content of such an element ends. */
export function endOfRawText(html: string, start: number, name: string): number {
  if (name === 'script') return endOfScript(html, start);
  const end = ENDS_OF_RAW_TEXT.get(name);
  if (end) end.lastIndex = start;
  return end?.exec(html)?.index ?? html.length;
}

/** Inside `<!--`, a script may write a whole other script. */
function endOfScript(html: string, start: number): number {
  let state: 'script' | 'comment' | 'inner script' = 'script';
  IN_SCRIPT.lastIndex = start;
  for (let match = IN_SCRIPT.exec(html); match; match = IN_SCRIPT.exec(html)) {
    const [token] = match;
    if (token === '-->') state = 'script';
    else if (token === '<!') state = state === 'script' ? 'comment' : state;
    else if (token[1] !== '/') state = state === 'comment' ? 'inner script' : state;
    else if (state === 'inner script') state = 'comment';
    else return match.index;
  }
  return html.length;
}

/** The offset after the next `mark`, or else the end of the page. */
export function after(html: string, mark: string, start: number): number {
  const found = html.indexOf(mark, start);
  return found < 0 ? html.length : found + mark.length;
}
