import { useEffect, useState } from 'preact/hooks';
import { crawlPath, type Query, withQuery } from './api.js';

// All that a screen shows is named in the address's fragment, so any screen can be shared, reloaded and gone back to.

export interface Address {
  /** Such as `['crawls', ID, 'pages']`. */
  path: string[];
  query: Query;
}

export const crawlHref = (id: string, screen = '', query: Query = {}): string =>
  withQuery(`#/${crawlPath(id, screen && `/${screen}`)}`, query);

function currentAddress(): Address {
  const [, path = '', search] = /^#?([^?]*)\??(.*)$/s.exec(location.hash) ?? [];
  return { path: path.split('/').filter(Boolean), query: Object.fromEntries(new URLSearchParams(search)) };
}

export function useAddress(): Address {
  const [address, setAddress] = useState(currentAddress);
  useEffect(() => {
    const update = (): void => setAddress(currentAddress());
    addEventListener('hashchange', update);
    return () => removeEventListener('hashchange', update);
  }, []);
  return address;
}

export function useTitle(title: string | undefined): void {
  useEffect(() => {
    if (title) document.title = `${title} · Ripplecrawl`;
  }, [title]);
}
