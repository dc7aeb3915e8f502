import { type Options, usesBrowser } from '../model/options.js';
import { toPattern } from '../model/patterns.js';

/** Returns the test for whether `render` asks for a browser at a URL, whatever the page holds. */
export function renderFilter(options: Options): (url: string) => boolean {
  const { render = usesBrowser(options) && !options.renderAuto } = options;
  if (typeof render === 'boolean') return () => render;
  const patterns = render.map(toPattern);
  return (url) => patterns.some((pattern) => pattern.test(url));
}
