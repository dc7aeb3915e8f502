import type { CrawlStatus } from '../model/status.js';
import { counted, duration, number } from '../results/figures.js';
import { describeWait } from '../results/outcome.js';
import { printable } from './terminal.js';

const TERMINAL_EVERY_MS = 100;
const LOG_EVERY_MS = 5000;
const RATE_WINDOW_MS = 5000;

type Screen = Pick<NodeJS.WriteStream, 'isTTY' | 'columns' | 'write'>;

/** One line on stderr: redrawn in a terminal, and repeated now and then in a log. */
export class Progress {
  readonly #samples: { at: number; pages: number }[] = [];
  #shownAt: number;
  #isWaiting = false;

  constructor(private readonly screen: Screen = process.stderr) {
    this.#shownAt = screen.isTTY ? 0 : Date.now();
  }

  readonly show = (status: CrawlStatus): void => {
    const { depth, counts, stopping } = status;
    const { isTTY, columns } = this.screen;
    const now = Date.now();
    this.#announceWait(status);
    if (this.#samples.length === 0) this.#samples.push({ at: now, pages: counts.fetched });
    if (now - this.#shownAt < (isTTY ? TERMINAL_EVERY_MS : LOG_EVERY_MS)) return;
    this.#shownAt = now;
    const parts = [
      stopping ? 'stopping' : (waitingFor(status, now) ?? `depth ${depth}`),
      counted(counts.fetched, 'page'),
      `${this.#rate(now, counts.fetched)}/s`,
      `${number(counts.failed)} failed`,
      `${number(counts.pending)} left`,
    ];
    const line = parts.join(' · ');
    this.screen.write(isTTY ? `\r\x1b[K${line.slice(0, (columns || 80) - 1)}` : `${line}\n`);
  };

  clear(): void {
    if (this.screen.isTTY) this.screen.write('\r\x1b[K');
  }

  /** The cause is too long for the progress line, so it gets a line of its own when the waiting begins. */
  #announceWait({ waits, options }: CrawlStatus): void {
    const wait = waits.find(({ givenUp }) => !givenUp);
    if (wait && !this.#isWaiting) {
      this.clear();
      this.screen.write(printable(`${describeWait(wait)}\n  Waiting for it, up to --max-wait ${options.maxWait}.\n`));
    }
    this.#isWaiting = wait !== undefined;
  }

  #rate(now: number, pages: number): string {
    this.#samples.push({ at: now, pages });
    while (now - (this.#samples[1]?.at ?? now) >= RATE_WINDOW_MS) this.#samples.shift();
    const [first = { at: now, pages }] = this.#samples;
    const rate = ((pages - first.pages) * 1000) / Math.max(1, now - first.at);
    return rate < 10 ? rate.toFixed(1) : number(rate);
  }
}

function waitingFor({ waits }: CrawlStatus, now: number): string | undefined {
  const [first, ...others] = waits.filter(({ givenUp }) => !givenUp);
  if (!first) return undefined;
  const hosts = others.length > 0 ? counted(others.length + 1, 'host') : first.host;
  return `waiting ${duration(Math.max(0, now - Date.parse(first.since)))} for ${hosts} (${first.reason})`;
}
