import { setFlagsFromString } from 'node:v8';

/** For a process that does nothing but crawl. The library leaves its host's engine alone. */
export function tuneV8(runsUserCode: boolean): void {
  // By default the heap grows to four times what is alive, and bodies that are done with wait as long to be freed.
  setFlagsFromString('--heap-growing-percent=100');
  // Much of a crawl's code is only lukewarm. Inlining less of it saves the compiler's memory, and costs no time.
  if (!runsUserCode) setFlagsFromString('--max-inlined-bytecode-size-cumulative=150');
}
