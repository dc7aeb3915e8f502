import type { CrawlStatus } from '../model/status.js';
import { counted } from './figures.js';
import { headlineOf, unmetConditionsOf } from './outcome.js';

/** What EventBridge and a webhook are told when a run ends. It may come twice, with the same `id` and `endedAt`. */
export interface EndEvent extends Pick<CrawlStatus, (typeof FIELDS)[number]> {
  /** Which of `min-items`, `failed` and `changes` the crawl was asked to meet, and does not. */
  unmet: string[];
  /** One line for people. Chat services show the field of this name. */
  text: string;
}

const FIELDS = [
  'id',
  'state',
  'reason',
  'message',
  'labels',
  'seeds',
  'counts',
  'changes',
  'items',
  'waits',
  'endedAt',
  'durationMs',
  'estimatedCostUsd',
] as const;

export function endEventOf(status: CrawlStatus): EndEvent {
  const fields = Object.fromEntries(FIELDS.map((name) => [name, status[name]])) as Omit<EndEvent, 'unmet' | 'text'>;
  const unmet = unmetConditionsOf(status);
  const headline = `${headlineOf(status)}: ${counted(status.counts.fetched, 'page')} from ${status.seeds[0]}`;
  return {
    ...fields,
    unmet: unmet.map(({ cause }) => cause),
    text: [headline, ...unmet.map(({ text }) => text)].join('\n'),
  };
}
