import type { Structured } from '../model/record.js';
import type { Json } from '../model/request.js';
import type { ResponseContent } from './content.js';
import { LinkResolver } from './links.js';
import { microdataOf } from './microdata.js';
import { type Element, findAll, parseTree, type Test, tagged, textOf } from './tree.js';

/** Most pages have none of the three, and are not parsed. */
const ANY_SIGN = /ld\+json|itemscope|\b(?:og|article|book|profile|music|video|product):/i;
const OPEN_GRAPH = /^og:(.+)|^((?:article|book|profile|music|video|product):.+)/;
/** Deeper JSON could overflow the stack of whatever writes it out. */
const DEEPEST_JSON = 100;

/** A page's JSON-LD, Open Graph properties and microdata. Other types than HTML have none. */
export function structuredOf(content: ResponseContent, url: string): Structured {
  if (!content.isHtml || !ANY_SIGN.test(content.html)) return { jsonLd: [], openGraph: {}, microdata: [] };
  const { root, base } = parseTree(content.html);
  const resolver = new LinkResolver(url, base, content.encoding);
  const openGraph = new Map<string, string>();
  for (const { attributes } of findAll(root, tagged('meta'))) addProperty(openGraph, attributes);
  return {
    jsonLd: findAll(root, isJsonLd).flatMap((script) => itemsOf(parseBlock(textOf(script)))),
    openGraph: Object.fromEntries(openGraph),
    microdata: microdataOf(root, (href) => URL.parse(href, resolver.base)?.href ?? href),
  };
}

const isJsonLd: Test = ({ name, attributes }) =>
  name === 'script' && /application\/ld\+json/i.test(attributes.type ?? '');

/** Many sites write `name` where the protocol has `property`. */
function addProperty(found: Map<string, string>, { property, name, content }: Element['attributes']): void {
  const [, basic, ofType] = OPEN_GRAPH.exec((property ?? name ?? '').trim().toLowerCase()) ?? [];
  const key = basic ?? ofType;
  if (key && content !== undefined && !found.has(key)) found.set(key, content.trim());
}

/** Templates wrap a block in a comment or CDATA, and leave line breaks in its strings. A broken block is `null`. */
function parseBlock(block: string): Json {
  const bare = block.replace(/<!\[CDATA\[|\]\]>/g, '').replace(/\p{Cc}/gu, ' ');
  const end = Math.max(bare.lastIndexOf('}'), bare.lastIndexOf(']')) + 1;
  try {
    const value: Json = JSON.parse(bare.slice(bare.search(/[[{]/), end));
    return fitsIn(value, DEEPEST_JSON) ? value : null;
  } catch {
    return null;
  }
}

const fitsIn = (value: unknown, levels: number): boolean =>
  typeof value !== 'object' || (levels > 0 && Object.values(value ?? {}).every((part) => fitsIn(part, levels - 1)));

function itemsOf(value: Json | undefined): Structured['jsonLd'] {
  if (Array.isArray(value)) return value.flatMap(itemsOf);
  if (typeof value !== 'object' || value === null) return [];
  const { '@graph': graph, ...item } = value;
  return graph === undefined || '@type' in item ? [item, ...itemsOf(graph)] : itemsOf(graph);
}
