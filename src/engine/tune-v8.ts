import { setFlagsFromString } from 'node:v8';

/** How many bytes of bytecode a function runs before V8 considers optimizing it. */
const USUAL_BUDGET = 66 * 1024;
const SMALL_CRAWL_MS = 600;

/** For a process that does nothing but crawl. The library leaves its host's engine alone. */
export function tuneV8(runsUserCode: boolean): void {
  // By default the heap grows to four times what is alive, and bodies that are done with wait as long to be freed.
  setFlagsFromString('--heap-growing-percent=100');
  if (runsUserCode) return;
  // Much of a crawl's code is only lukewarm. Inlining less of it saves the compiler's memory, and costs no time.
  setFlagsFromString('--max-inlined-bytecode-size-cumulative=150');
  if (process.versions.node.startsWith('20.')) optimizeLessAtFirst();
}

/** A small crawl ends before optimizing its code has paid off. Later releases of Node have no such flag. */
function optimizeLessAtFirst(): void {
  setFlagsFromString(`--interrupt-budget=${3 * USUAL_BUDGET}`);
  setTimeout(() => setFlagsFromString(`--interrupt-budget=${USUAL_BUDGET}`), SMALL_CRAWL_MS).unref();
}
