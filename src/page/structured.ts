import type { Structured } from '../model/record.js';
import type { Json } from '../model/request.js';
import type { ResponseContent } from './content.js';
import { LinkResolver } from './links.js';
import { parseMarkup } from './parser.js';
import { MicrodataReader } from './structured-microdata.js';

/** Most pages have none of the three, and are not parsed. */
const ANY_SIGN = /ld\+json|itemscope|\b(?:og|article|book|profile|music|video|product):/i;
const OPEN_GRAPH = /^og:(.+)|^((?:article|book|profile|music|video|product):.+)/;
/** Deeper JSON could overflow the stack of whatever writes it out. */
const DEEPEST_JSON = 100;

/** A page's JSON-LD, Open Graph properties and microdata. Other types than HTML have none. */
export function structuredOf(content: ResponseContent, url: string): Structured {
  if (!content.isHtml || !ANY_SIGN.test(content.html)) return { jsonLd: [], openGraph: {}, microdata: [] };
  const blocks: string[] = [];
  const openGraph = new Map<string, string>();
  let resolver: LinkResolver | undefined;
  let script: { isJsonLd: boolean; text: string } | undefined;
  const microdata = new MicrodataReader((href) => URL.parse(href, resolver?.base ?? url)?.href ?? href);
  parseMarkup(content.html, {
    onopentag(name, attributes) {
      const { href, type = '' } = attributes;
      if (name === 'base' && href !== undefined) resolver ??= new LinkResolver(url, href, content.encoding);
      if (name === 'script' || name === 'style') script = { isJsonLd: /application\/ld\+json/i.test(type), text: '' };
      if (name === 'meta') addProperty(openGraph, attributes);
      microdata.open(name, attributes);
    },
    ontext(text) {
      if (script) script.text += text;
      else microdata.text(text);
    },
    onclosetag() {
      if (script?.isJsonLd) blocks.push(script.text);
      script = undefined;
      microdata.close();
    },
  });
  return {
    jsonLd: blocks.map(parseBlock).flatMap(itemsOf),
    openGraph: Object.fromEntries(openGraph),
    microdata: microdata.items,
  };
}

/** Many sites write `name` where the protocol has `property`. */
function addProperty(found: Map<string, string>, { property, name, content }: Record<string, string>): void {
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
