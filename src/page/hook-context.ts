import type { CheerioAPI } from 'cheerio';
import type { Page, PageContext } from '../model/definition.js';
import type { QueuedUrl } from '../model/queued-url.js';
import type { Structured } from '../model/record.js';
import type { Reply } from '../model/reply.js';
import { ResponseContent } from './content.js';
import { loadDom, releaseDom } from './dom.js';
import { contentTypeOf, type Parsed } from './examine.js';
import { isPdf } from './is-text.js';
import { markdownOfSections } from './markdown/sections.js';
import { markdownOf } from './markdown.js';
import { type PdfContent, readPdf } from './pdf.task.js';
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
  #pdf?: PdfContent;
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

  /** A getter cannot wait for a PDF, so it is read before the handler runs. One that cannot be read has no text. */
  async readIfPdf(): Promise<void> {
    if (!isPdf(this.mediaType, this.body)) return;
    this.#pdf = await readPdf({ body: this.body }).catch(() => ({ text: '', sections: [] }));
  }

  override get text(): string {
    return this.#pdf?.text ?? super.text;
  }

  get markdown(): string {
    this.#markdown ??= this.#pdf ? markdownOfSections(this.#pdf.sections) : (markdownOf(this, this.url) ?? '');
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
