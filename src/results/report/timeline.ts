/** How fast pages came, at even steps between two times. */
export interface Rate {
  from: number;
  to: number;
  pagesPerSecond: number[];
}

const MOST_STEPS = 2000;
const MOST_POINTS = 60;

/** Counts pages by time, in steps that grow with the crawl. */
export class Timeline {
  #stepMs = 100;
  /** By the time at which a step begins. */
  #pages = new Map<number, number>();

  add(time: number, pages = 1): void {
    const step = time - (time % this.#stepMs);
    this.#pages.set(step, (this.#pages.get(step) ?? 0) + pages);
    if (this.#pages.size <= MOST_STEPS) return;
    const finer = this.#pages;
    this.#pages = new Map();
    this.#stepMs *= 10;
    for (const [earlier, count] of finer) this.add(earlier, count);
  }

  rate(): Rate {
    if (this.#pages.size === 0) return { from: 0, to: 0, pagesPerSecond: [] };
    const from = Math.min(...this.#pages.keys());
    const to = Math.max(...this.#pages.keys()) + this.#stepMs;
    const pointMs = this.#stepMs * Math.ceil((to - from) / this.#stepMs / MOST_POINTS);
    const sums = Array<number>(Math.ceil((to - from) / pointMs)).fill(0);
    for (const [time, pages] of this.#pages) {
      const point = Math.floor((time - from) / pointMs);
      sums[point] = (sums[point] ?? 0) + pages;
    }
    // The last point may stand for less time than the others.
    const spanOf = (point: number): number => Math.min(pointMs, to - from - point * pointMs);
    return { from, to, pagesPerSecond: sums.map((pages, point) => (1000 * pages) / spanOf(point)) };
  }
}
