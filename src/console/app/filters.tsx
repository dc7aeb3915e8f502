import type { VNode } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import { SearchBox } from '../parts/search-box.js';
import { type Query, withQuery } from './api.js';

// Controls that narrow a list. They change only the address, and the list follows that.

interface Filtering {
  path: string;
  query: Query;
}

const TYPING_PAUSE_MS = 200;

/** Back then leaves the list, and does not go through each letter typed. */
const narrow = ({ path, query }: Filtering, change: Query): void =>
  location.replace(withQuery(path, { ...query, ...change }));

export function Choice(props: Filtering & { name: string; all: string; choices: readonly string[] }): VNode {
  const { query, name, all, choices } = props;
  return (
    <select
      aria-label={`Filter by ${name}`}
      value={query[name] ?? ''}
      onChange={({ currentTarget }) => narrow(props, { [name]: currentTarget.value })}
    >
      <option value="">{all}</option>
      {choices.map((choice) => (
        <option key={choice}>{choice}</option>
      ))}
    </select>
  );
}

export function Search(props: Filtering): VNode {
  const { q = '' } = props.query;
  /** What has been typed and is not in the address yet. */
  const [draft, setDraft] = useState<string>();
  const latest = useRef(props);
  latest.current = props;
  useEffect(() => {
    if (draft === undefined) return;
    if (draft === q) return setDraft(undefined);
    const timer = setTimeout(() => narrow(latest.current, { q: draft }), TYPING_PAUSE_MS);
    return () => clearTimeout(timer);
  }, [draft, q]);
  return <SearchBox value={draft ?? q} onInput={setDraft} />;
}

/** The filters that have no control of their own, each with a way to drop it. */
export function OtherFilters({ path, query, except }: Filtering & { except: string[] }): VNode {
  const names = Object.keys(query).filter((name) => !except.includes(name));
  return (
    <>
      {names.map((name) => (
        <a key={name} class="button" href={withQuery(path, { ...query, [name]: undefined })} title="Drop this filter">
          {name}: {query[name]} ✕
        </a>
      ))}
    </>
  );
}
