import { type ComponentChildren, createContext, type VNode } from 'preact';
import { useContext, useState } from 'preact/hooks';
import { number, readableUrl } from '../../results/figures.js';

// Preact writes every value as text, so a site's words cannot become markup. Only an `href` needs care.

export type Tone = 'good' | 'warn' | 'bad' | 'live' | 'plain';

/** How the report and the console differ in where their links lead. */
export interface LinkStyle {
  /** URLs at this origin are shown as paths. */
  home?: string;
  /** The address of a stored page. Without it, a URL leads to its site. */
  pageHref?(url: string, key?: string): string;
  /** The address of the pages that pass a filter. */
  pagesHref?(filter: Record<string, string>): string;
}

export const LinkStyleContext = createContext<LinkStyle>({});

export const capitalized = (text: string): string => text.charAt(0).toUpperCase() + text.slice(1);

export const originIn = (url = ''): string | undefined => /^https?:\/\/[^/]+/.exec(url)?.[0];

/** A URL without what goes without saying. */
export const shortUrl = (url = ''): string => readableUrl(url.replace(/^https?:\/\/([^/]+)(\/$)?/, '$1'));

/** A redirect may name any scheme, `javascript:` too, so only web URLs become links. */
export function Url({ url, pageKey }: { url: string; pageKey?: string }): VNode {
  const { home, pageHref } = useContext(LinkStyleContext);
  const origin = originIn(url);
  const isPath = origin !== undefined && origin === home && url !== `${home}/`;
  const text = <bdi dir="ltr">{readableUrl(isPath ? url.slice(origin.length) : url)}</bdi>;
  if (!origin) return <span class="url">{text}</span>;
  return (
    <a class="url" href={pageHref?.(url, pageKey) ?? url} rel="noreferrer">
      {text}
    </a>
  );
}

/** A site's words, in their own direction of writing. */
export const Quoted = ({ text }: { text?: string }): VNode | null =>
  text ? (
    <div class="quoted">
      <bdi>{text}</bdi>
    </div>
  ) : null;

/** In the console, a link to the pages that a figure counts. */
export function Filtered({ by, children }: { by?: Record<string, string>; children: ComponentChildren }): VNode {
  const { pagesHref } = useContext(LinkStyleContext);
  return pagesHref && by ? <a href={pagesHref(by)}>{children}</a> : <span>{children}</span>;
}

export function Badge({ tone = 'plain', children }: { tone?: Tone; children: ComponentChildren }): VNode {
  return <span class={`badge ${tone}`}>{children}</span>;
}

export const toneOfStatus = (status: number): Tone => (status < 300 ? 'good' : status < 400 ? 'plain' : 'bad');

export function Time({ iso }: { iso: string }): VNode {
  return <time dateTime={iso}>{iso.slice(0, 16).replace('T', ' ')} UTC</time>;
}

/** Words that are meant for a terminal too. Their flags are set as code, and are not broken at a hyphen. */
export function Sentence({ text }: { text: string }): VNode {
  return (
    <>
      {text.split(/(?<!\S)(--[a-z-]+)/).map((part, index) =>
        index % 2 ? (
          <code key={index} class="flag">
            {part}
          </code>
        ) : (
          part
        ),
      )}
    </>
  );
}

export function Command({ command }: { command: string }): VNode {
  const [copied, setCopied] = useState<string>();
  // There is no clipboard on a page that came over plain HTTP from another machine. A click selects the command there.
  const copy = (): unknown => navigator.clipboard?.writeText(command).then(() => setCopied(command));
  return (
    <div class="command">
      <code>
        <Sentence text={command} />
      </code>
      <button type="button" onClick={copy} aria-live="polite">
        {copied === command ? 'Copied' : 'Copy'}
      </button>
    </div>
  );
}

/** The first of `count` things, and those others that are at hand behind a fold, which says how many it holds. */
export function FirstAndMore({ items, count }: { items: VNode[]; count: number }): VNode {
  const [first, ...rest] = items;
  const isWhole = count <= items.length;
  if (isWhole && rest.length < 3) return <ul class="items">{items}</ul>;
  return (
    <>
      <ul class="items">{first}</ul>
      <details>
        <summary>{isWhole ? `${rest.length} more` : `${rest.length} of the ${number(count - 1)} others`}</summary>
        <ul class="items">{rest}</ul>
      </details>
    </>
  );
}

/** For a heading: how many there are, and how many of them are listed. */
export const ofAll = (listed: number, all: number): string =>
  listed < all ? `the first ${number(listed)} of ${number(all)}` : number(all);
