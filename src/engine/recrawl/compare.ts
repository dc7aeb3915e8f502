import { isDeepStrictEqual } from 'node:util';
import { isGone } from '../../policy/retries.js';
import type { Result } from '../../storage/lines.js';
import { replacesRecord } from '../../storage/lines.js';
import type { UrlRow } from '../../storage/rows.js';
import type { Draft } from '../../storage/segment.js';
import type { Context } from '../context.js';
import type { EarlierCopy } from './earlier-crawl.js';
import { hasPage } from './earlier-crawl.js';

/** A result with its WARC records. */
export interface ResultDraft extends Draft {
  line: Result;
}

/** What a line says of its page, as against how its request went. */
export function contentOf(result: Result): Partial<Result> {
  const { contentType, bytes, bodyHash, title, description, canonical, noindex, data, shell, incomplete } = result;
  const { links, unfollowed, dropped, signOut, surplus, assets, enqueued, sitemaps, validators, likeness } = result;
  const facts = {
    contentType,
    bytes,
    bodyHash,
    title,
    description,
    canonical,
    noindex,
    data,
    shell,
    incomplete,
    validators,
    likeness,
  };
  return Object.assign(facts, { links, unfollowed, dropped, signOut, surplus, assets, enqueued, sitemaps });
}

/** Says how a final result compares with the earlier crawl, and adds what this crawl needs of that one to stand alone. */
export async function compared(
  context: Context,
  draft: ResultDraft,
  earlier: UrlRow | undefined,
  known?: EarlierCopy,
): Promise<ResultDraft> {
  const { line } = draft;
  const { role } = line.request;
  // A page that no link leads to is asked for only to see what the host answers.
  if (role === 'unlinked') return { line: Object.assign(line, { state: 'pending', retryAt: undefined }) };
  if (!context.earlier || !replacesRecord(line) || role === 'external' || role === 'asset') return draft;
  const copy = known ?? (await context.earlier.copyOf(earlier));
  const page = earlier && hasPage(earlier) ? copy : undefined;
  const isKnown = line.state === 'fetched' || isGone(line) || line.reason === 'not-stored';
  line.before = undefined;

  if (!isKnown) {
    if (!role) line.change = 'unknown';
    // Where the URL led before is the best guess, and following it keeps what lies behind from seeming removed.
    const leadsOn =
      copy && (page || copy.result.kept || copy.result.state === 'redirected' || earlier?.state === 'fetched');
    if (leadsOn && !context.crawl.since?.replay) return keeping(line, copy);
    if (!earlier && line.state === 'failed') line.blind = true;
    return draft;
  }
  if (role) return draft;
  if (!page) line.change = line.state === 'fetched' ? 'added' : 'unchanged';
  else if (line.state !== 'fetched') line.change = 'removed';
  else line.change = (await isSame(context, draft, page)) ? 'unchanged' : 'changed';
  // Held against the crawl's own copy, a forced page is still what it was to the crawl before.
  const isStill =
    context.crawl.since?.isGone &&
    line.change === 'unchanged' &&
    line.was.state === line.state &&
    line.was.change !== 'unknown';
  if (isStill) return { ...draft, line: Object.assign(line, { change: line.was.change }) };
  return page && line.change !== 'unchanged' ? withBefore(draft, page) : draft;
}

/** The line for a page of the earlier crawl that this one has not fetched. It is no record, and stays `pending`. */
export function unreached(line: Result, todo: 'keep' | 'remove', copy: EarlierCopy | undefined): ResultDraft {
  Object.assign(line, { state: 'pending', change: todo === 'keep' ? 'unknown' : 'removed' });
  if (!copy) return { line };
  return todo === 'keep' ? keeping(line, copy) : withBefore({ line }, copy);
}

function keeping(line: Result, { result, warc }: EarlierCopy): ResultDraft {
  const location = result.state === 'redirected' || result.kept ? result.location : undefined;
  return { line: Object.assign(line, contentOf(result), { location, kept: true }), warc };
}

function withBefore(draft: ResultDraft, { result, warc }: EarlierCopy): ResultDraft {
  draft.line.before = { title: result.title, data: result.data };
  return { ...draft, warcBefore: warc };
}

async function isSame({ web }: Context, { line, warc }: ResultDraft, before: EarlierCopy): Promise<boolean> {
  const { title, data, bodyHash } = before.result;
  if (line.title !== title || !isDeepStrictEqual(line.data, data)) return false;
  if (line.bodyHash === bodyHash) return true;
  return warc !== undefined && before.warc !== undefined && web.hasSameContent(line.request.url, before.warc, warc);
}
