import type { ComponentChildren, VNode } from 'preact';
import type { CrawlStatus } from '../../model/status.js';
import { counted, dollars, duration, number, readableUrl, size } from '../../results/figures.js';
import { gapsOf, headlineOf, type Notice, unmetConditionsOf, warningsOf } from '../../results/outcome.js';
import type { Whereabouts } from '../../results/whereabouts.js';
import { perSecond } from '../parts/charts.js';
import { Tile } from '../parts/layout.js';
import { Badge, Command, Sentence, shortUrl, Time, type Tone } from '../parts/text.js';

import { changeCount } from './changes.js';

export const STATE_TONES: Record<CrawlStatus['state'], Tone> = {
  running: 'live',
  finished: 'good',
  stopped: 'warn',
  failed: 'bad',
};

export const nameOf = ({ seeds, seedCount }: Pick<CrawlStatus, 'seeds' | 'seedCount'>): string =>
  `${shortUrl(seeds[0])}${seedCount > 1 ? ` and ${counted(seedCount - 1, 'more seed')}` : ''}`;

export function Labels({ labels }: Pick<CrawlStatus, 'labels'>): VNode {
  return (
    <>
      {Object.entries(labels).map(([name, value]) => (
        <span key={name} class="label">
          {name}={value}
        </span>
      ))}
    </>
  );
}

export function Heading({ status, children }: { status: CrawlStatus; children?: ComponentChildren }): VNode {
  const headline = headlineOf(status);
  const hasGaps = status.state === 'finished' && gapsOf(status).length > 0;
  return (
    <div class="heading">
      <div>
        <h1>
          <bdi dir="ltr">{nameOf(status)}</bdi>
        </h1>
        <p class="meta">
          <span role="status">
            <Badge tone={hasGaps ? 'warn' : STATE_TONES[status.state]}>
              {hasGaps && headline === 'Finished' ? 'Finished, with gaps' : headline}
            </Badge>
          </span>
          <span>
            Begun <Time iso={status.createdAt} />
          </span>
          <span>{duration(status.totalDurationMs)}</span>
          <Labels labels={status.labels} />
        </p>
      </div>
      {children}
    </div>
  );
}

function NoticeList({ title, tone, notices }: { title: string; tone: Tone; notices: Notice[] }): VNode | null {
  if (notices.length === 0) return null;
  return (
    <section class={`notice ${tone}`}>
      <h2>{title}</h2>
      {notices.map(({ cause, text, details = [], command }) => (
        <div key={cause}>
          <p>
            <Sentence text={text} />
          </p>
          {details.map((detail) => (
            <p key={detail} class="detail">
              {readableUrl(detail)}
            </p>
          ))}
          {command && <Command command={command} />}
        </div>
      ))}
    </section>
  );
}

/** What was not seen, why, and what to run next, in the terminal's words. */
export function Notices(props: { status: CrawlStatus; whereabouts: Whereabouts; isLive?: boolean }): VNode {
  const { status, whereabouts, isLive } = props;
  const cause = status.message ? [{ cause: 'message', text: status.message }] : [];
  // Whoever watches a crawl knows that it is running.
  const isNews = ({ cause }: Notice): boolean => !isLive || cause !== 'running' || status.waits.length > 0;
  return (
    <>
      <NoticeList
        title={status.state === 'running' ? 'Not seen so far' : 'What was not seen'}
        tone={status.state === 'failed' ? 'bad' : 'warn'}
        notices={[...cause, ...gapsOf(status, whereabouts).filter(isNews)]}
      />
      <NoticeList
        title="Needs attention"
        tone="bad"
        notices={[...unmetConditionsOf(status), ...warningsOf(status, whereabouts)]}
      />
    </>
  );
}

export function Damage({ files }: { files: string[] }): VNode {
  const text =
    'These files are cut, damaged or missing, and their records are left out. A resume with --retry-failed fetches them again.';
  return (
    <NoticeList
      title="The crawl is damaged"
      tone="bad"
      notices={files.length > 0 ? [{ cause: 'damaged', text, details: files }] : []}
    />
  );
}

interface TotalsProps {
  status: CrawlStatus;
  /** Known once every record has been read. */
  brokenLinks?: number;
  /** Pages a second just now. */
  rate?: number;
}

export function Totals({ status, brokenLinks, rate }: TotalsProps): VNode {
  const { counts, changes, items, estimatedCostUsd: cost } = status;
  const average = (1000 * counts.fetched) / Math.max(1, status.totalDurationMs);
  const seen = gapsOf(status).length > 0 ? 'in what was seen' : `of ${counted(status.requests, 'request')}`;
  return (
    <dl class="tiles">
      <Tile label="Pages" value={number(counts.fetched)} note={counted(counts.redirected, 'redirect')} />
      <Tile label="Pending" value={number(counts.pending)} note={`${number(counts.skipped)} skipped`} />
      <Tile
        label={brokenLinks === undefined ? 'Failed' : 'Broken links'}
        value={number(brokenLinks ?? counts.failed)}
        tone={(brokenLinks ?? counts.failed) > 0 ? 'bad' : undefined}
        note={seen}
      />
      <Tile
        label="Pages a second"
        value={perSecond(rate ?? average)}
        note={rate === undefined ? 'on average' : 'now'}
      />
      <Tile label="Downloaded" value={size(status.bytes)} note={`from ${counted(status.hostCount, 'host')}`} />
      {changes && (
        <Tile label="Changes" value={number(changeCount(changes))} note={`${number(changes.unchanged)} unchanged`} />
      )}
      {items > 0 && <Tile label="Items" value={number(items)} note="emitted by handlers" />}
      {cost !== undefined && <Tile label="Estimated cost" value={dollars(cost)} note="at AWS's list prices" />}
    </dl>
  );
}
