import type { VNode } from 'preact';
import { sum } from '../../model/counts.js';
import { number } from '../../results/figures.js';
import type { Rate } from '../../results/report/timeline.js';
import { Empty } from './layout.js';
import { Filtered, type Tone } from './text.js';

export interface Bar {
  label: string;
  value: number;
  tone?: Tone;
  note?: string;
  /** Picks the pages that the bar counts. */
  filter?: Record<string, string>;
}

export function Bars({ bars }: { bars: Bar[] }): VNode {
  if (bars.length === 0) return <Empty>None.</Empty>;
  const most = Math.max(1, ...bars.map(({ value }) => value));
  return (
    <ul class="bars">
      {bars.map(({ label, value, tone, note, filter }) => (
        <li key={label}>
          <Filtered by={filter}>{label}</Filtered>
          <span class="track">
            <i class={tone} style={{ width: `${(100 * value) / most}%` }} />
          </span>
          <b>{number(value)}</b>
          {note && <span class="quiet">{note}</span>}
        </li>
      ))}
    </ul>
  );
}

/** A ring for each level, around the seeds. Its area grows with its pages, but none is too thin to see. */
export function Ripples({ pages, isSpreading }: { pages: number[]; isSpreading: boolean }): VNode {
  const rings = pages.map((_, level) => {
    const share = sum(pages.slice(0, level + 1)) / Math.max(1, sum(pages));
    const rank = (level + 1) / pages.length;
    return (
      <circle
        key={level}
        r={44 * (0.55 * Math.sqrt(share) + 0.45 * rank)}
        fill-opacity={level === 0 ? 1 : 0.62 - 0.4 * rank}
      />
    );
  });
  return (
    <svg class="ripples" viewBox="-50 -50 100 100" aria-hidden="true">
      {isSpreading && <circle class="wave" r="44" />}
      {rings.reverse()}
    </svg>
  );
}

export const perSecond = (rate: number): string => (rate < 10 ? rate.toFixed(1) : number(rate));

export function RateChart({ rate: { from, to, pagesPerSecond } }: { rate: Rate }): VNode {
  if (pagesPerSecond.length < 2) return <Empty>There is too little to chart.</Empty>;
  const peak = Math.max(...pagesPerSecond);
  const line = pagesPerSecond
    .map((value, i) => `${(100 * i) / (pagesPerSecond.length - 1)},${100 - (92 * value) / (peak || 1)}`)
    .join(' ');
  const clock = (time: number): string =>
    new Date(time)
      .toISOString()
      .slice(to - from > 86_400_000 ? 0 : 11, 19)
      .replace('T', ' ');
  const caption = `Peak: ${perSecond(peak)} pages a second`;
  return (
    <figure class="rate">
      <svg viewBox="0 0 100 100" preserveAspectRatio="none" role="img" aria-label={caption}>
        <path d="M0 8H100M0 54H100M0 100H100" />
        <polygon points={`0,100 ${line} 100,100`} />
        <polyline points={line} />
      </svg>
      <figcaption class="quiet">
        <span>{clock(from)}</span>
        <span>{caption}</span>
        <span>{clock(to)} UTC</span>
      </figcaption>
    </figure>
  );
}
