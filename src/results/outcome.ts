import type { CrawlStatus, HostWait, Trouble } from '../model/status.js';
import { counted, number } from './figures.js';
import { SOMEWHERE, type Whereabouts } from './whereabouts.js';

// What a status means to a person. The terminal, the report and the console all say it in these words, so this also
// runs in a browser.

/** One thing to know about a crawl. `text` and `details` may quote a site. */
export interface Notice {
  /** A stable word: the reason for which the crawl ended or pages were left, or a name such as `shells`. */
  cause: string;
  /** Whole sentences. */
  text: string;
  /** One line for each host, seed or error. */
  details?: string[];
  /** What to run next, starting with `ripplecrawl`. */
  command?: string;
}

const LISTED_HOSTS = 5;

const HEADLINES: Record<string, string> = {
  complete: 'Finished',
  'max-pages': 'Finished at the page limit',
  requested: 'Stopped',
  killed: 'Stopped, as its process was killed',
  ceiling: 'Stopped at the ceiling',
  'max-duration': 'Stopped at the time limit',
  unreachable: 'Stopped, as a host stayed away',
  blocked: 'Stopped, as a site blocks it',
  'logged-out': 'Stopped, as it was logged out',
  handler: 'Stopped, as its handlers keep failing',
  error: 'Failed',
  deleting: 'Being deleted',
};

export const TROUBLES: Record<Trouble, string> = {
  unreachable: 'is unreachable',
  blocked: 'blocks the crawl',
  'logged-out': 'has logged the crawl out',
};

/** By the reason for which a crawl stopped: what to do about it, and the flags that the resume then needs. */
const REMEDIES: Record<string, { advice: string; flags?: string }> = {
  ceiling: { advice: 'Check that none of its largest hosts is a trap, and resume it.' },
  unreachable: { advice: 'Resume it once the host is back. --max-wait sets how long a host is waited for.' },
  blocked: { advice: 'Resume it later, and more slowly.', flags: ' --host-concurrency 1 --delay-ms 1000' },
  'logged-out': {
    advice: 'Resume it with new credentials, or give the crawler a login hook.',
    flags: ' --header "Cookie: NAME=VALUE"',
  },
  'login-failed': { advice: 'Mend the login hook or its credentials, and resume it.' },
  handler: { advice: 'Mend the handlers, and resume it.', flags: ' --retry-failed' },
};

/** Such as `Finished`, or `Stopped, as a site blocks it`. */
export function headlineOf({ stopping, reason = '', depth, waits }: CrawlStatus): string {
  if (stopping) return 'Stopping';
  if (reason === 'complete' && waits.length > 0) return `Finished without ${counted(waits.length, 'host')}`;
  return HEADLINES[reason] ?? `Running at depth ${depth}`;
}

/** The parts of the site that the crawl has not seen, gravest first. There are none if it has seen all of its scope. */
export function gapsOf(status: CrawlStatus, whereabouts: Whereabouts = SOMEWHERE): Notice[] {
  return present([
    unfinished(status, whereabouts),
    hostsGivenUp(status, whereabouts),
    barrenSeeds(status),
    ...pastLimits(status, whereabouts),
    incompletePages(status),
    forbidden(status),
  ]);
}

/** Reasons to doubt what the crawl has stored. */
export function warningsOf(status: CrawlStatus, { target }: Whereabouts = SOMEWHERE): Notice[] {
  const { errors, moduleChanged, shells, counts, options, webhookError } = status;
  const replay = `ripplecrawl crawl --replay ${target}`;
  return present([
    errors.length > 0 && {
      cause: 'errors',
      text: `The crawler's code failed.${status.state === 'finished' ? ' Once it is mended, run it over the stored pages.' : ''}`,
      details: errors.map(({ message, url, pages }) => `${message} (${counted(pages, 'page')}, such as ${url})`),
      command: status.state === 'finished' ? replay : undefined,
    },
    moduleChanged && {
      cause: 'module-changed',
      text: 'The crawler module has changed, and earlier pages keep the data of the old one. A replay runs the new one over them, with no request.',
      command: replay,
    },
    shells * 2 > counts.fetched &&
      !options.renderAuto && {
        cause: 'shells',
        text: `${number(shells)} of ${counted(counts.fetched, 'page')} came as an empty shell for scripts. Crawl with --render-auto to get what the scripts add.`,
      },
    webhookError !== undefined && { cause: 'webhook', text: webhookError },
  ]);
}

/** Those of the user's conditions, `minItems` and `failOn`, that an ended crawl does not meet. */
export function unmetConditionsOf({ state, items, counts, changes, options }: CrawlStatus): Notice[] {
  if (state === 'running') return [];
  const { minItems = 0, failOn = [] } = options;
  const changed = changes ? changes.added + changes.changed + changes.removed : 0;
  return present([
    items < minItems && {
      cause: 'min-items',
      text: `Handlers emitted ${counted(items, 'item')}, and --min-items asks for ${number(minItems)}.`,
    },
    failOn.includes('failed') &&
      counts.failed > 0 && { cause: 'failed', text: `--fail-on failed: ${counted(counts.failed, 'request')} failed.` },
    failOn.includes('changes') &&
      changed > 0 && { cause: 'changes', text: `--fail-on changes: the crawl found ${counted(changed, 'change')}.` },
  ]);
}

/** All that there is to know, gravest first. */
export function noticesOf(status: CrawlStatus, whereabouts?: Whereabouts): Notice[] {
  return [...gapsOf(status, whereabouts), ...unmetConditionsOf(status), ...warningsOf(status, whereabouts)];
}

const present = (notices: (Notice | false | undefined)[]): Notice[] => notices.flatMap((notice) => notice || []);

export const describeWait = ({ host, reason, message, since }: HostWait): string =>
  `${host} ${TROUBLES[reason]}, since ${since.slice(0, 19)}Z: ${message}`;

function waitLines(waits: HostWait[]): string[] {
  const lines = waits.slice(0, LISTED_HOSTS).map(describeWait);
  return waits.length > lines.length ? [...lines, `and ${counted(waits.length - lines.length, 'more host')}`] : lines;
}

function unfinished(status: CrawlStatus, { resume }: Whereabouts): Notice | undefined {
  const { state, reason = 'running', counts, waits, options } = status;
  if (state === 'finished' || reason === 'deleting') return undefined;
  const left = `with ${counted(counts.pending, 'request')} left`;
  const details = waitLines(waits);
  if (state === 'running') {
    const waiting = waits.length > 0 ? ` It waits up to ${options.maxWait} for a host.` : '';
    return { cause: reason, text: `The crawl is still running, ${left}.${waiting}`, details };
  }
  const hasLoginFailed = reason === 'logged-out' && waits.some(({ message }) => message.includes('login failed'));
  const { advice = 'A resume goes on from there.', flags = '' } =
    REMEDIES[hasLoginFailed ? 'login-failed' : reason] ?? {};
  const command = `ripplecrawl crawl ${resume}${flags}`;
  return { cause: reason, text: `The crawl ${state} ${left}. ${advice}`, details, command };
}

/** Only a crawl that has earlier copies to fall back on finishes without a host. */
function hostsGivenUp({ state, waits }: CrawlStatus, { again }: Whereabouts): Notice | undefined {
  if (state !== 'finished' || !waits[0]) return undefined;
  return {
    cause: waits[0].reason,
    text: `The crawl gave up on ${counted(waits.length, 'host')}, whose pages keep their earlier copies and count as unknown.`,
    details: waitLines(waits),
    command: `ripplecrawl crawl ${again}`,
  };
}

function barrenSeeds({ barrenSeeds }: CrawlStatus): Notice | undefined {
  if (barrenSeeds.length === 0) return undefined;
  const details = barrenSeeds.map(({ seed, why }) => `No page from ${seed}: ${why}`);
  return { cause: 'seeds', text: 'The crawl could not begin at every seed.', details };
}

function pastLimits(status: CrawlStatus, { resume }: Whereabouts): (Notice | false)[] {
  const { reason, counts, reasons, leftOut, options } = status;
  const { maxPages = counts.fetched, maxPagesPerHost = 0, maxDepth = 0 } = options;
  const { 'too-deep': tooDeep = 0 } = leftOut;
  const { 'host-limit': overHostLimit = 0, 'not-stored': notStored = 0 } = reasons;
  const raise = (flag: string, to: number): string | undefined =>
    status.state === 'finished' ? `ripplecrawl crawl ${resume} ${flag} ${to}` : undefined;
  return [
    reason === 'max-pages' &&
      counts.pending > 0 && {
        cause: 'max-pages',
        text: `--max-pages ${maxPages} left ${counted(counts.pending, 'URL')} unfetched, and all that lies behind.`,
        command: raise('--max-pages', maxPages * 2),
      },
    overHostLimit > 0 && {
      cause: 'host-limit',
      text: `--max-pages-per-host ${maxPagesPerHost} left ${counted(overHostLimit, 'URL')} unfetched.`,
      command: raise('--max-pages-per-host', maxPagesPerHost * 2),
    },
    tooDeep > 0 && {
      cause: 'too-deep',
      text: `--max-depth ${maxDepth} left ${counted(tooDeep, 'link')} unfollowed.`,
      command: raise('--max-depth', maxDepth + 1),
    },
    notStored > 0 && {
      cause: 'not-stored',
      text: `The replay left out ${counted(notStored, 'request')} that the earlier crawl had not stored.`,
    },
  ];
}

function incompletePages({ incomplete }: CrawlStatus): Notice | undefined {
  if (!incomplete) return undefined;
  const text = `${counted(incomplete, 'page')} could be rendered only in part. Each one's record says why, in its field "incomplete".`;
  return { cause: 'incomplete', text };
}

function forbidden({ reasons: { robots = 0 } }: CrawlStatus): Notice | undefined {
  if (robots === 0) return undefined;
  const text = `robots.txt forbids ${counted(robots, 'URL')}. If the site is your own, crawl it anew with --ignore-robots.`;
  return { cause: 'robots', text };
}
