import type { CrawlStatus } from '../model/status.js';
import { counted, number } from '../results/figures.js';

const TERMINAL_EVERY_MS = 100;
const LOG_EVERY_MS = 5000;
const RATE_WINDOW_MS = 5000;

/** One line on stderr: redrawn in a terminal, and repeated now and then in a log. */
export class Progress {
  readonly #samples: { at: number; pages: number }[] = [];
  #shownAt = process.stderr.isTTY ? 0 : Date.now();

  readonly show = ({ depth, counts, stopping }: CrawlStatus): void => {
    const { isTTY, columns } = process.stderr;
    const now = Date.now();
    if (this.#samples.length === 0) this.#samples.push({ at: now, pages: counts.fetched });
    if (now - this.#shownAt < (isTTY ? TERMINAL_EVERY_MS : LOG_EVERY_MS)) return;
    this.#shownAt = now;
    const parts = [
      stopping ? 'stopping' : `depth ${depth}`,
      counted(counts.fetched, 'page'),
      `${this.#rate(now, counts.fetched)}/s`,
      `${number(counts.failed)} failed`,
      `${number(counts.pending)} left`,
    ];
    const line = parts.join(' · ');
    process.stderr.write(isTTY ? `\r\x1b[K${line.slice(0, (columns || 80) - 1)}` : `${line}\n`);
  };

  clear(): void {
    if (process.stderr.isTTY) process.stderr.write('\r\x1b[K');
  }

  #rate(now: number, pages: number): string {
    this.#samples.push({ at: now, pages });
    while (now - (this.#samples[1]?.at ?? now) >= RATE_WINDOW_MS) this.#samples.shift();
    const [first = { at: now, pages }] = this.#samples;
    const rate = ((pages - first.pages) * 1000) / Math.max(1, now - first.at);
    return rate < 10 ? rate.toFixed(1) : number(rate);
  }
}
