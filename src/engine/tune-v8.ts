import { setFlagsFromString } from 'node:v8';

/** For a process that does nothing but crawl. The library leaves its host's engine alone. */
export function tuneV8(runsUserCode: boolean): void {
  // By default the heap grows to four times what is alive, and bodies that are done with wait as long to be freed.
  setFlagsFromString('--heap-growing-percent=100');
  // undici's HTTP parser is WebAssembly. Optimizing it takes 35 MB and a tenth of a second, and gains nothing.
  if (!runsUserCode) setFlagsFromString('--liftoff-only');
}
