import type { VNode } from 'preact';
import { useRef } from 'preact/hooks';
import type { ConsoleHost } from '../../local/serve/host.js';
import type { CrawlStatus } from '../../model/status.js';
import { counted } from '../../results/figures.js';
import { call, crawlPath } from './api.js';
import { useAction } from './hooks.js';
import { crawlHref } from './router.js';
import { Problem } from './states.js';

function DeleteButton({ pages, onConfirm }: { pages: number; onConfirm(): void }): VNode {
  const dialog = useRef<HTMLDialogElement>(null);
  function close(isConfirmed: boolean): void {
    dialog.current?.close();
    if (isConfirmed) onConfirm();
  }
  return (
    <>
      <button type="button" onClick={() => dialog.current?.showModal()}>
        Delete
      </button>
      <dialog ref={dialog} class="card" aria-labelledby="delete-title">
        <h2 id="delete-title">Delete this crawl?</h2>
        <p>All that it stored goes with it: {counted(pages, 'page')}. This cannot be undone.</p>
        <div class="buttons">
          <button type="button" onClick={() => close(false)}>
            Keep it
          </button>
          <button type="button" class="danger" onClick={() => close(true)}>
            Delete for good
          </button>
        </div>
      </dialog>
    </>
  );
}

export function Actions(props: { host: ConsoleHost; status: CrawlStatus; onChange(): void }): VNode {
  const { id, state, counts } = props.status;
  // In its own folder, a repeat replaces the crawl, which has to be whole for that.
  const { onlyCrawl } = props.host;
  const { run, isBusy, error } = useAction();
  const [label, route] = state === 'running' ? ['Stop', '/stop'] : ['Resume', '/resume'];
  const stopOrResume = (): Promise<void> => run(() => call('POST', crawlPath(id, route)).finally(props.onChange));
  const repeat = (): Promise<void> =>
    run(async () => {
      location.hash = crawlHref((await call<CrawlStatus>('POST', 'crawls', { since: id })).id);
      props.onChange();
    });
  const remove = (): Promise<void> => run(() => call('DELETE', crawlPath(id)).then(() => location.replace('#/')));
  return (
    <>
      <div class="buttons" aria-busy={isBusy}>
        {state !== 'finished' && (
          <button type="button" class={state === 'running' ? undefined : 'primary'} onClick={stopOrResume}>
            {label}
          </button>
        )}
        {state !== 'running' && (
          <>
            <a class="button" href={crawlHref(id, 'resume')} title="Go on with other limits, or with more seeds">
              Resume with…
            </a>
            {(!onlyCrawl || state === 'finished') && (
              <button type="button" onClick={repeat} title="Crawl it again, and see what has changed">
                Repeat
              </button>
            )}
            {!onlyCrawl && <DeleteButton pages={counts.fetched} onConfirm={remove} />}
          </>
        )}
      </div>
      <Problem error={error} />
    </>
  );
}
