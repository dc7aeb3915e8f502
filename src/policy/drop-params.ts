import { withoutFragment } from '../model/url.js';

/** Takes the named parameters off a URL, and leaves every other character as it is. `utm_*` names a family. */
export function paramDropper(names: readonly string[] = []): (url: string) => string {
  if (names.length === 0) return (url) => url;
  const lowered = names.map((name) => name.toLowerCase());
  function isKept(parameter: string): boolean {
    const name = parameter.split('=', 1)[0]?.toLowerCase() ?? '';
    return !lowered.some((dropped) =>
      dropped.endsWith('*') ? name.startsWith(dropped.slice(0, -1)) : name === dropped,
    );
  }
  return (whole) => {
    const url = withoutFragment(whole);
    const mark = url.indexOf('?');
    // Java servers put a session into the path, as `;jsessionid=…`.
    const path = (mark < 0 ? url : url.slice(0, mark)).replace(/;([^;/]*)/g, (all, part) => (isKept(part) ? all : ''));
    const query = mark < 0 ? [] : url.slice(mark + 1).split('&');
    const kept = query.filter(isKept);
    return path + (kept.length > 0 ? `?${kept.join('&')}` : '') + whole.slice(url.length);
  };
}
