import type { CheerioAPI } from 'cheerio';
import type { Page, PageContext } from '../model/definition.js';
import type { QueuedUrl } from '../model/queued-url.js';
import type { Structured } from '../model/record.js';
import type { Reply } from '../model/reply.js';
import { ResponseContent } from './content.js';
import { loadDom, releaseDom } from './dom.js';
import { contentTypeOf, type Parsed } from './examine.js';
import { markdownOf } from './markdown.js';
import { structuredOf } from './structured.js';
import { queuedRequest } from './user-code.js';

// What the user's hooks see of a reply. This module loads cheerio, so only a crawl with such hooks imports it.

class FetchedPage extends ResponseContent implements Page {
  readonly url: string;
  readonly depth: number;
  readonly status: number;
  readonly contentType?: string;
  readonly title?: string;
  readonly links: string[];
  #markdown?: string;
  #structured?: Structured;

  constructor({ url, depth }: QueuedUrl, { status, headers, body }: Reply, { facts, outlinks }: Parsed) {
    super(headers, body ?? Buffer.alloc(0));
    this.url = url;
    this.depth = depth;
    this.status = status;
    this.contentType = contentTypeOf(headers);
    this.title = facts.title;
    this.links = [...(outlinks?.links ?? [])];
  }

  get markdown(): string {
    this.#markdown ??= markdownOf(this, this.url) ?? '';
    return this.#markdown;
  }

  get structured(): Structured {
    this.#structured ??= structuredOf(this, this.url);
    return this.#structured;
  }
}

export type HookContext = PageContext & { page: FetchedPage };

/** Runs hooks on a reply, and then lets go of the tree that `$` built for them. */
export async function withPageContext<T>(
  request: QueuedUrl,
  reply: Reply,
  parsed: Parsed,
  use: (context: HookContext) => Promise<T>,
): Promise<T> {
  const page = new FetchedPage(request, reply, parsed);
  let $: CheerioAPI | undefined;
  try {
    return await use({
      page,
      request: queuedRequest(request),
      get $() {
        $ ??= loadDom(page, parsed.base ?? request.url);
        return $;
      },
    });
  } finally {
    if ($) releaseDom($, page);
  }
}
