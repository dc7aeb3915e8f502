import { useEffect, useRef, useState } from 'preact/hooks';
import { FIRST_ROWS, type Rows } from '../parts/table.js';
import { type ApiError, call, withQuery } from './api.js';

const RETRY_MS = 2000;
/** What is watched has a quick answer, so a silence this long means that the server is cut off. */
const SILENCE_MS = 15_000;

export interface Resource<T> {
  /** The latest that came. It stays while the server is away. */
  value?: T;
  error?: ApiError;
  reload(): void;
}

/** Each look at a stack is billed, so a tab in the background waits until it is seen again. */
async function pause(ms: number): Promise<void> {
  await new Promise((resolve) => setTimeout(resolve, ms));
  if (document.hidden) await new Promise((seen) => document.addEventListener('visibilitychange', seen, { once: true }));
}

/** Gets a path, and again after `againInMs`, for as long as that gives a time. An outage is waited out. */
export function useResource<T>(path: string | undefined, againInMs?: (value: T) => number | undefined): Resource<T> {
  const [state, setState] = useState<{ path?: string; value?: T; error?: ApiError }>({});
  const [round, setRound] = useState(0);
  useEffect(() => {
    if (path === undefined) return;
    const controller = new AbortController();
    const { signal } = controller;
    async function follow(path: string): Promise<void> {
      let waitMs: number | undefined;
      try {
        const patience = againInMs ? AbortSignal.any([signal, AbortSignal.timeout(SILENCE_MS)]) : signal;
        const value = await call<T>('GET', path, undefined, patience);
        setState({ path, value });
        waitMs = againInMs?.(value);
      } catch (thrown) {
        if (signal.aborted) return;
        const error = thrown as ApiError;
        setState((old) => ({ ...(old.path === path && error.mayPass && old), path, error }));
        if (error.mayPass) waitMs = RETRY_MS;
      }
      if (waitMs !== undefined) void pause(waitMs).then(() => follow(path));
    }
    void follow(path);
    return () => controller.abort();
  }, [path, round]);
  return { ...(state.path === path && state), reload: () => setRound((last) => last + 1) };
}

export interface List<T> extends Rows<T> {
  /** How many records the server has looked through. */
  searched: number;
  isLoading: boolean;
  error?: ApiError;
}

/**
 * Follows a list's cursors until it has the rows that are wanted. A search of a large crawl answers in many parts, and
 * rows are shown as they come. The path has to stay the same: give the component a key.
 */
export function useList<T>(path: string, field: string): List<T> {
  const [wanted, setWanted] = useState(FIRST_ROWS);
  const [list, setList] = useState<{ rows: T[]; searched: number; cursor?: string; isWhole?: boolean }>({
    rows: [],
    searched: 0,
  });
  const { rows, searched, cursor, isWhole } = list;
  const isLoading = !isWhole && rows.length < wanted;
  const { value, error } = useResource<Record<string, T[]> & { searched: number; next?: string }>(
    isLoading ? withQuery(path, { cursor }) : undefined,
  );
  useEffect(() => {
    if (!value) return;
    setList({
      rows: [...rows, ...(value[field] ?? [])],
      searched: searched + value.searched,
      cursor: value.next,
      isWhole: !value.next,
    });
  }, [value]);
  return { rows, searched, loadUpTo: isWhole ? undefined : setWanted, isLoading: isLoading && !error, error };
}

export interface Action {
  run(work: () => Promise<unknown>): Promise<void>;
  isBusy: boolean;
  error?: ApiError;
}

/** For what a button sets off. A second press while the first is at work does nothing. */
export function useAction(): Action {
  const [state, setState] = useState<Omit<Action, 'run'>>({ isBusy: false });
  const isRunning = useRef(false);
  async function run(work: () => Promise<unknown>): Promise<void> {
    if (isRunning.current) return;
    isRunning.current = true;
    setState({ isBusy: true });
    const error = await work().then(
      () => undefined,
      (thrown: ApiError) => thrown,
    );
    isRunning.current = false;
    setState({ isBusy: false, error });
  }
  return { ...state, run };
}
