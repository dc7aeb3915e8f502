import { closest } from 'fastest-levenshtein';
import * as z from 'zod';
import { toMs } from './duration.js';
import { InputError, messageOf } from './errors.js';
import { LIMITS } from './limits.js';
import { toPattern, toRule } from './patterns.js';
import { toHeaders, toJson } from './request.js';
import { VERSION } from './version.js';

export const DEFAULTS = {
  ceiling: 1_000_000,
  maxAttempts: 3,
  concurrency: 50,
  hostConcurrency: 4,
  maxWait: '15m',
  delayMs: 0,
  timeoutMs: 30_000,
  maxBodyBytes: 32 * 1024 * 1024,
  scope: 'host' as const,
  autoLinks: true,
  userAgent: `Ripplecrawl/${VERSION}`,
};

function whole(min: number, max: number = Number.MAX_SAFE_INTEGER): z.ZodInt {
  const error = `must be a whole number ${max === Number.MAX_SAFE_INTEGER ? `of ${min} or more` : `from ${min} to ${max}`}`;
  return z.int({ error }).min(min, { error }).max(max, { error });
}

/** Turns a function that throws on bad input into a check. */
function accepts<T>(parse: (value: T) => unknown): z.core.CheckFn<T> {
  return ({ value, issues }) => {
    try {
      parse(value);
    } catch (error) {
      issues.push({ code: 'custom', input: value, message: `is wrong: ${messageOf(error)}` });
    }
  };
}

const toggle = z.boolean({ error: 'must be true or false' });
const text = z.string({ error: 'must be text' });
const list = <T extends z.ZodType>(item: T): z.ZodArray<T> => z.array(item, { error: 'must be a list' });
const pairs = z.record(z.string().min(1), text, { error: 'must map names to text' });
const duration = text.check(accepts(toMs));
const selector = text.min(1, { error: 'must be a CSS selector' });
const webUrl = z.url({ protocol: /^https?$/, error: 'must be an http or https URL' });
const patterns = list(text.check(accepts(toPattern)));

/** Every option, once. The flags, `--help`, the library's types and the OpenAPI document come from here. */
export const optionsSchema = z
  .strictObject({
    maxDepth: whole(0).describe('Follow links this far from a seed, which is at depth 0'),
    maxPages: whole(1).describe('Fetch exactly this many pages, shallowest first'),
    maxPagesPerHost: whole(1).describe('Fetch at most this many pages of each host'),
    ceiling: whole(1).describe('Stop, resumably, after about this many requests in one run'),
    maxAttempts: whole(1, 100).describe('Attempts at a request, in all'),
    maxWait: duration.describe('How long to wait for a host that is away, blocks the crawl or has logged it out'),
    maxDuration: duration.describe('Stop a run, resumably, after this long'),
    maxAge: duration.describe('When crawling again: do not ask for a page that the site confirmed this recently'),
    minItems: whole(0).describe('Exit with 3 if handlers emitted fewer items'),
    failOn: list(z.enum(['failed', 'changes'], { error: 'must hold failed, changes or both' })).describe(
      'Exit with 3 if the crawl has failed pages, or changes',
    ),
    webhook: webUrl.describe('POST the end event to this URL'),
    lookAhead: whole(0).describe('Levels that may start while one is open (unlimited; at most 1 under a page limit)'),
    concurrency: whole(1, 500).describe('Requests at once, in one process'),
    hostConcurrency: whole(1, 500).describe('Requests at once to one host, across the whole crawl'),
    delayMs: whole(0, LIMITS.delayMs).describe('Least gap between request starts to one host'),
    timeoutMs: whole(1, 300_000).describe('Time for a whole request, body included'),
    maxBodyBytes: whole(1, 500_000_000).describe('Largest body, after decompression'),
    scope: z
      .enum(['prefix', 'host', 'domain', 'any'], { error: 'must be host, domain, prefix or any' })
      .describe("Where links may lead: the seed's host, its registrable domain, its folder, or anywhere"),
    include: patterns.describe('Follow only links in which one of these patterns is found'),
    exclude: patterns.describe('Follow no link in which one of these patterns is found'),
    rules: list(text.check(accepts(toRule))).describe('+re includes and -re excludes; re matches the whole URL'),
    dropParams: list(text.min(1)).describe('Query parameters to take off links; a final * matches any ending'),
    autoLinks: toggle.describe('Follow the links of pages, and not only what handlers enqueue'),
    types: list(text.min(1)).describe('Download only bodies of these content types, such as text/html or image/*'),
    checkExternal: toggle.describe('Request each out-of-scope link once, for its status'),
    checkAssets: toggle.describe('Request each style sheet, script, icon, image and media file once, for its status'),
    images: toggle.describe('Also fetch src and srcset images'),
    sitemaps: toggle.describe("Add the URLs of the seeds' sitemaps, at depth 1"),
    ignoreRobots: toggle.describe('Obey neither robots.txt nor page-level nofollow'),
    userAgent: text
      .min(1, { error: 'must not be empty' })
      .check(accepts((agent) => toHeaders({ 'user-agent': agent })))
      .describe('The User-Agent header; the product that it names picks the rules of robots.txt'),
    headers: pairs.check(accepts(toHeaders)).describe("Headers for the seeds' hosts, and no others"),
    labels: pairs.describe('Names and values to show in the status'),
    render: z
      .union([toggle, patterns], { error: 'must be true, false or a list of valid patterns' })
      .describe('Run pages in Chromium: all, or those in whose URL one of these patterns is found'),
    renderAuto: toggle.describe('Render only the pages whose HTML is a shell for scripts'),
    waitFor: selector.describe('Read a rendered page as soon as this element is there'),
    click: selector.describe('Click this element of a rendered page again and again, while that brings more'),
    scroll: whole(0, 1000).describe(
      'Scroll a rendered page to its end up to this often, while that brings more (default: 10)',
    ),
    proxy: webUrl.describe('Send every request through this proxy'),
    ca: text
      .includes('-----BEGIN CERTIFICATE-----', { error: 'must hold a PEM certificate' })
      .describe('Certificate authorities to trust beside the usual ones, as PEM'),
    chromium: text.describe('The Chromium program to render with, if it is not on PATH'),
    allowPrivate: toggle.describe('Allow requests to loopback, private and other non-public addresses'),
    allowRanges: list(z.union([z.cidrv4(), z.cidrv6()], { error: 'must hold ranges such as 10.0.0.0/8' })).describe(
      'Allow requests to these non-public address ranges',
    ),
  })
  .partial();

export type Options = z.infer<typeof optionsSchema>;

/** A crawl's options with the defaults filled in. */
export type Settings = Options & Required<Pick<Options, keyof typeof DEFAULTS>>;

/** An option that acts on a rendered page turns rendering on by itself. */
export const usesBrowser = ({ render, renderAuto, waitFor, click, scroll }: Options): boolean =>
  Boolean(renderAuto || (render ?? (waitFor || click || scroll)));

/** These reach the crawler's own machine or network, so a caller of the HTTP API may not set them. */
export const OWNER_OPTIONS = ['proxy', 'chromium', 'allowPrivate', 'allowRanges'] as const;

export interface Naming {
  /** How the user spells an option, if not as the library does. */
  spell?: (option: string) => string;
  /** What else the user may write beside the options, for suggestions. */
  others?: string[];
}

/** Returns only the options that were given, so that a resume can tell them from defaults. */
export function parseOptions(input: object, { spell = String, others = [] }: Naming = {}): Options {
  const given = Object.fromEntries(Object.entries(input).filter(([, value]) => value !== undefined));
  const { data, error } = optionsSchema.safeParse(given);
  if (data) return JSON.parse(toJson(data, 'The set of options', LIMITS.optionBytes));
  const known = [...Object.keys(optionsSchema.shape), ...others];
  const problems = error.issues.flatMap((issue) =>
    issue.code === 'unrecognized_keys'
      ? issue.keys.map((key) => `There is no option ${spell(key)}. Did you mean ${spell(closest(key, known))}?`)
      : `${spell(String(issue.path[0]))} ${issue.message}`,
  );
  throw new InputError([...new Set(problems)].join('\n'));
}
