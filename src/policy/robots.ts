import { distance } from 'fastest-levenshtein';

export interface RobotsRule {
  allows: boolean;
  /** The line as written, and its number. */
  text: string;
  line: number;
  /** The literal pieces between the wildcards. */
  pieces: string[];
  anchored: boolean;
  length: number;
}

interface AgentGroup {
  rules: RobotsRule[];
  delayMs?: number;
}

interface RobotsLine {
  field: 'user-agent' | 'allow' | 'disallow' | 'crawl-delay' | 'sitemap';
  value: string;
  /** As it is written, without its comment. */
  content: string;
  line: number;
}

/** Each field, and by how many letters it may be misspelt. Only `Allow` has to be exact: to miss it does no harm. */
const FIELDS = [
  ['allow', 0],
  ['disallow', 2],
  ['user-agent', 3],
  ['crawl-delay', 2],
  ['sitemap', 1],
] as const;

const COMMENT = /#|^\s*(?:;|\/\/)/;

/** What stands between two rules in a file that was saved as HTML or RTF, or that lost its line breaks. */
const BREAK =
  /<\/?(?:br|p|pre|div|body|html)\b[^<>]*>|\\(?:par|cf\d)\b|\\$|\s(?=(?:user-agent|(?:dis)?allow|crawl-delay|sitemap):)/i;

/** Before the name may stand a byte order mark in any guise. The colon may be missing. */
const NAME_AND_VALUE = /^[^!-~]*(?:([a-z][a-z_ -]{2,14})\s*[:：=]|([a-z-]+)\s)(.*)/is;

/** One robots.txt, as RFC 9309 reads it for one crawler. */
export class Robots {
  readonly sitemaps: string[] = [];
  readonly delayMs: number;
  /** The longest first, and of two as long the one that allows. */
  readonly #rules: RobotsRule[];

  constructor(text: string, userAgent: string) {
    const token = productToken(userAgent);
    const anyone: AgentGroup = { rules: [] };
    let own: AgentGroup | undefined;
    let groups = new Set<AgentGroup>();
    let inAgents = false;

    for (const { field, value, content, line } of readLines(text)) {
      if (field === 'user-agent') {
        if (!inAgents) groups = new Set();
        inAgents = true;
        for (const agent of value.split(/\s*,\s*/)) {
          if (/^\*(\s|$)/.test(agent)) groups.add(anyone);
          else if (token && productToken(agent) === token) {
            own ??= { rules: [] };
            groups.add(own);
          }
        }
      } else if (field === 'crawl-delay') {
        const seconds = Number.parseFloat(value.replace(',', '.'));
        if (seconds >= 0) for (const group of groups) group.delayMs ??= Math.ceil(seconds * 1000);
      } else if (field === 'sitemap') {
        this.sitemaps.push(value);
      } else {
        inAgents = false;
        for (const pattern of value ? (field === 'allow' ? [value] : bannedBy(value)) : []) {
          for (const { rules } of groups) rules.push(toRule(field === 'allow', pattern, content, line));
        }
      }
    }
    const group = own ?? anyone;
    this.delayMs = group.delayMs ?? 0;
    this.#rules = group.rules.sort((a, b) => b.length - a.length || Number(b.allows) - Number(a.allows));
  }

  /** The rule that forbids a path with its query, if one does. */
  forbidding(path: string): RobotsRule | undefined {
    if (this.#rules.length === 0 || path === '/robots.txt') return undefined;
    const canonical = canonicalize(path);
    const rule = this.#rules.find((candidate) => matches(candidate, canonical));
    return rule?.allows ? undefined : rule;
  }
}

/** The lines of a robots.txt that say something, read as their author meant them. */
function* readLines(text: string): Generator<RobotsLine> {
  for (const [index, line] of text.split(/\r\n|\r|\n/).entries()) {
    for (const piece of line.split(COMMENT, 1)[0]?.split(BREAK) ?? []) {
      const content = piece.trim();
      const [, beforeColon, beforeSpace, rest = ''] = NAME_AND_VALUE.exec(content) ?? [];
      const name = (beforeColon ?? beforeSpace)?.trim().toLowerCase();
      const [field] = (name && FIELDS.find(([known, slack]) => distance(name, known) <= slack)) || [];
      const value = rest.replace(/[\u200b\ufeff]/g, '').trim();
      if (field) yield { field, value: /^["'“](.*)["'”]$/.exec(value)?.[1] ?? value, content, line: index + 1 };
    }
  }
}

export function productToken(agent: string): string {
  return /^[a-z_-]*/.exec(agent.toLowerCase())?.[0] ?? '';
}

/**
 * The patterns that a ban means. People list several, leave out the first slash or write a whole URL, and a letter that
 * was not saved as UTF-8 could be any. A pattern for `Allow` gets none of this doubt.
 */
function bannedBy(value: string): string[] {
  const written = new Set([value, ...value.split(/[,;]?\s+(?=\/)|[,;]$/).filter(Boolean)]);
  return [...written].map((pattern) =>
    pattern
      .replace(/^https?:\/\/[^/]*|^\.(?=\/)/i, '')
      .replace(/^(?![/*])/, '/')
      .replaceAll('\ufffd', '*'),
  );
}

function toRule(allows: boolean, pattern: string, text: string, line: number): RobotsRule {
  const anchored = pattern.endsWith('$');
  const pieces = (anchored ? pattern.slice(0, -1) : pattern).split(/\*+/).map(canonicalize);
  return { allows, text, line, pieces, anchored, length: pieces.join('*').length + Number(anchored) };
}

/** One spelling for each octet: unreserved characters bare, and all else that a URL may escape escaped. */
function canonicalize(path: string): string {
  return path.replace(/%([\da-f]{2})|[^\w.~:/?@!&()+,;=%[\]-]+/gi, (found, hex?: string) => {
    if (!hex) return Buffer.from(found).toString('hex').toUpperCase().replace(/../g, '%$&');
    const character = String.fromCharCode(Number.parseInt(hex, 16));
    return /[\w.~-]/.test(character) ? character : found.toUpperCase();
  });
}

/** Taking each piece at its first place is always right, so there is no backtracking for a pattern to exploit. */
function matches({ pieces, anchored }: RobotsRule, path: string): boolean {
  const [first = ''] = pieces;
  if (!path.startsWith(first)) return false;
  if (pieces.length === 1) return !anchored || path.length === first.length;
  let position = first.length;
  for (let i = 1; i < pieces.length; i++) {
    const piece = pieces[i] ?? '';
    if (anchored && i === pieces.length - 1) return path.length - piece.length >= position && path.endsWith(piece);
    const found = path.indexOf(piece, position);
    if (found < 0) return false;
    position = found + piece.length;
  }
  return true;
}
