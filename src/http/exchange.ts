import type { Dispatcher } from 'undici';
import type { HeaderMap } from '../model/reply.js';
import { type BodyLimit, Collector, tooLarge } from './body.js';
import type { Share } from './budget.js';
import type { Deadline } from './deadline.js';

export interface Exchange {
  status: number;
  headers: HeaderMap;
  body?: Buffer;
}

export interface Reception {
  limit: BodyLimit;
  share: Share;
  deadline: Deadline;
  /** Sees the head of the response, and says whether to download the body. */
  onHead(status: number, headers: HeaderMap): boolean;
}

/** One request and its response, with the body as it was sent. */
export function exchange(
  dispatcher: Dispatcher,
  request: Dispatcher.DispatchOptions,
  { limit, share, deadline, onHead }: Reception,
): Promise<Exchange> {
  return new Promise((resolve, reject) => {
    const collector = new Collector(limit, share, deadline);
    const head: Exchange = { status: 0, headers: {} };
    function finish(): void {
      try {
        resolve({ ...head, body: collector.finish() });
      } catch (error) {
        reject(error);
      }
    }
    deadline.onEnd(reject);
    dispatcher.dispatch(request, {
      onRequestStart(controller) {
        deadline.onEnd((error) => controller.abort(error));
      },
      onResponseStart(controller, status, headers) {
        if (status < 200) return;
        Object.assign(head, { status, headers });
        if (!onHead(status, headers)) {
          resolve(head);
          controller.abort(new Error('The body is not wanted'));
        } else if (!limit.truncate && request.method !== 'HEAD' && Number(headers['content-length']) > limit.bytes) {
          controller.abort(tooLarge(limit));
        }
      },
      onResponseData(controller, chunk) {
        const wait = collector.add(chunk);
        if (collector.isOver) {
          finish();
          controller.abort(tooLarge(limit));
        } else if (wait) {
          controller.pause();
          void wait.then(() => controller.resume());
        }
      },
      onResponseEnd: finish,
      onResponseError: (_, error) => reject(error),
    });
  });
}
