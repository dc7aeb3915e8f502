import { digest } from '../../model/request.js';
import type { Trouble } from '../../model/status.js';
import type { Likeness } from '../../policy/likeness.js';
import { isAlike, isAway, isRefusal, redirectMark } from '../../policy/likeness.js';
import type { Control, HealthState, Symptom } from '../../storage/host-rows.js';

// Tells an outage, a block or a lost login from what is true of single pages.
//
// Each answer is a *suspect* until a later request gets an answer of another kind. Several alike suspects raise a
// *doubt*. A *control* page, which gave something else before, is then asked for again. If it still does, the alike
// answers are the site's own. If not, the host is in *trouble*: the suspects are spoiled, and will be asked for again
// once the control page is back.

/** How many alike suspects raise a doubt, at first and at most: each time that they prove harmless, it takes more. */
const DOUBT_AT: Record<Likeness['kind'], [first: number, most: number]> = {
  silent: [4, 16],
  busy: [12, 16],
  pause: [Infinity, Infinity],
  page: [3, 48],
  redirect: [3, 16],
  denied: [3, 16],
  challenge: [1, 16],
  blocked: [1, 16],
  'logged-out': [1, 16],
};
const SEVERAL = 3;
const CONTROLS = 3;
const HARMLESS_KINDS = 16;
const SHORTEST_WAIT_MS = 1000;
const LONGEST_WAIT_MS = 60_000;
/** Parking a host's work takes some writes, which a short hiccup is not worth. */
const LASTING_MS = 5000;

export interface Heard extends Omit<Symptom, 'likeness'> {
  id: string;
  likeness?: Likeness;
  startedAt: number;
  /** A redirect led to it. Such an answer clears no page, since it may be the login page itself. */
  isTarget: boolean;
  /** It would be recorded as a failure, or has failed before. So it raises a doubt even alone. */
  isGrave: boolean;
  /** It is a page that looks unlike the earlier crawl's copy. */
  hasNewLook: boolean;
}

export class Health {
  constructor(
    private readonly maxWaitMs: number,
    readonly state: HealthState = { suspects: [], controls: [], harmless: [] },
  ) {}

  /** When the first answer came that asks for a long pause, while it is not known whether that is meant for all URLs. */
  get pausedAt(): number | undefined {
    return this.state.suspects.find(({ likeness }) => likeness.kind === 'pause')?.at;
  }

  /** It has served several pages that differ from each other. */
  get servesPages(): boolean {
    return this.state.controls.length >= CONTROLS;
  }

  /** Remembers the latest page of each of a few looks. */
  addControl(control: Control): void {
    const isOther = ({ url, likeness }: Control): boolean =>
      url !== control.url && !isAlike(likeness, control.likeness);
    this.state.controls = [control, ...this.state.controls.filter(isOther)].slice(0, CONTROLS);
  }

  /** Returns the ids of the URLs whose answers are now known to be spoiled. */
  hear(heard: Heard, now: number): string[] {
    const { state } = this;
    const { id, likeness, startedAt } = heard;
    if (this.#isSpoiled(heard)) return [id];
    const isServed = !isAway(likeness) && !isRefusal(likeness);
    if (isServed && state.recovered && startedAt > state.recovered.at && !isAlike(likeness, state.recovered.likeness)) {
      state.recovered = undefined;
    }
    this.#clear((suspect) => {
      if (suspect.id === id) return true;
      if (startedAt < suspect.at || isAway(likeness) || isAlike(suspect.likeness, likeness)) return false;
      return isAway(suspect.likeness) || (isServed && !heard.isTarget);
    });
    if (!likeness || state.trouble) return [];

    const symptom: Symptom = { url: heard.url, likeness, message: heard.message, retryAfterMs: heard.retryAfterMs };
    const isSecondPause = likeness.kind === 'pause' && startedAt > (this.pausedAt ?? Infinity);
    state.suspects.push({ id, at: now, likeness });
    if (isSecondPause) return this.begin(symptom, now);
    this.#weigh(symptom, heard);
    return [];
  }

  /** The pages to ask for, to settle the doubt or to see whether the trouble is over. Without any, robots.txt will do. */
  controls(): Control[] {
    const { doubt, trouble, controls, harmless, suspects } = this.state;
    if (trouble) return trouble.control ? [{ url: trouble.control }] : [];
    if (!doubt) return [];
    const { likeness } = doubt;
    // A page that fails by itself would bear itself out, so it is no control until several have failed.
    const failing = suspects.filter((suspect) => isAlike(suspect.likeness, likeness)).map(({ id }) => id);
    const usable = this.#controlsFor(likeness).filter(
      ({ url }) => failing.length >= SEVERAL || !failing.includes(digest(url)),
    );
    if (controls.length === 0 && (likeness.kind === 'blocked' || likeness.kind === 'logged-out'))
      return [{ url: doubt.url }];
    // One control may be a page that needs no login.
    const isFirstSignIn = likeness.signIn && !harmless.some((known) => isAlike(known.likeness, likeness));
    return usable.slice(0, isFirstSignIn ? 2 : 1);
  }

  /** Whether a control's answer shows the host to be in trouble. */
  isBad(answer: Likeness | undefined, control?: Control): boolean {
    const suspected = this.state.trouble?.symptom ?? this.state.doubt;
    return (
      isAway(answer) ||
      isRefusal(answer) ||
      (isAlike(answer, suspected?.likeness) && !isAlike(answer, control?.likeness))
    );
  }

  /** The control was served, so the answers that had come by the time it was asked for stand. */
  acquit(askedAt: number): void {
    const { state } = this;
    const { likeness } = state.doubt ?? {};
    if (!likeness) return;
    const known = state.harmless.find((one) => isAlike(one.likeness, likeness));
    const checks = (known?.checks ?? 0) + Number(state.doubt?.isUrgent);
    state.harmless = [{ likeness, checks }, ...state.harmless.filter((one) => one !== known)].slice(0, HARMLESS_KINDS);
    this.#clear((suspect) => suspect.at <= askedAt && isAlike(suspect.likeness, likeness));
    const isOpen = state.doubt && (isAway(likeness) || isRefusal(likeness));
    state.doubt = isOpen && state.doubt ? { ...state.doubt, isUrgent: false } : undefined;
  }

  /** The host is in trouble, or still is. Returns the ids of the suspects that this spoils. */
  begin(symptom: Symptom, now: number, control?: string): string[] {
    const { state } = this;
    const isSpoiled = ({ likeness }: { likeness?: Likeness }): boolean =>
      isAlike(likeness, symptom.likeness) || isAlike(likeness, state.doubt?.likeness);
    const spoiled = state.suspects.filter(isSpoiled).map(({ id }) => id);
    state.controls = state.controls.filter((one) => !isSpoiled(one));
    this.#clear(isSpoiled);
    state.doubt = undefined;

    const since = state.trouble?.since ?? state.recovered?.since ?? now;
    const endsAt = since + this.maxWaitMs;
    const waitMs = Math.min(Math.max((now - since) / 3, SHORTEST_WAIT_MS), LONGEST_WAIT_MS);
    const pausedUntil = now + (symptom.retryAfterMs ?? 0);
    const givenUp = now >= endsAt || pausedUntil > endsAt || undefined;
    // A hiccup in the middle of a block does not make it an outage.
    const cause =
      state.trouble && isAway(symptom.likeness) && state.trouble.reason !== 'unreachable'
        ? state.trouble.symptom
        : symptom;
    state.trouble = {
      reason: reasonFor(cause.likeness),
      message: cause.message,
      since,
      symptom: cause,
      control: isAway(cause.likeness) ? this.#nextControl(control) : (control ?? state.trouble?.control),
      checkAt: Math.ceil(Math.max(Math.min(now + waitMs, endsAt), pausedUntil)),
      isLasting: givenUp || pausedUntil - since >= LASTING_MS || undefined,
      givenUp,
    };
    return spoiled;
  }

  giveUp(): void {
    if (this.state.trouble) Object.assign(this.state.trouble, { isLasting: true, givenUp: true });
  }

  recover(now: number): void {
    const { trouble } = this.state;
    if (trouble) this.state.recovered = { likeness: trouble.symptom.likeness, since: trouble.since, at: now };
    this.state.trouble = undefined;
  }

  /** It came during trouble, or was on its way when that ended. */
  #isSpoiled({ likeness, startedAt }: Heard): boolean {
    const { trouble, recovered } = this.state;
    if (trouble) return isAway(likeness) || isRefusal(likeness) || isAlike(likeness, trouble.symptom.likeness);
    return recovered !== undefined && startedAt < recovered.at && isAlike(likeness, recovered.likeness);
  }

  /** An urgent doubt is settled at once. A mild one is left to the host's next request, and to a control if none comes. */
  #weigh(symptom: Symptom, { isGrave, hasNewLook }: Heard): void {
    const { state } = this;
    const { likeness } = symptom;
    const [first, most] = DOUBT_AT[likeness.kind];
    const harmless = state.harmless.find((known) => isAlike(known.likeness, likeness));
    const enough = first * 4 ** (harmless?.checks ?? 0);
    const alike = state.suspects.filter((suspect) => isAlike(suspect.likeness, likeness)).length;
    const isFailure = isAway(likeness) || isRefusal(likeness);
    const isMild = isFailure ? isGrave : !harmless && (alike > 1 || hasNewLook);
    const isPaced = likeness.kind === 'pause' || likeness.kind === 'busy';
    const hasFailedAgain = isFailure && !isPaced && isAlike(state.doubt?.likeness, likeness);
    const isUrgent = alike >= Math.min(enough, most) || hasFailedAgain;
    if (!isUrgent && !isMild) return;
    // A page that has proved harmless again and again is the site's own. A block page would look otherwise.
    const isSettled = likeness.kind === 'page' && enough > most;
    const canTell =
      isAway(likeness) ||
      likeness.kind === 'blocked' ||
      likeness.kind === 'logged-out' ||
      this.#controlsFor(likeness).length > 0;
    if (isSettled || !canTell) {
      if (isUrgent || isFailure) this.#clear((suspect) => isAlike(suspect.likeness, likeness));
    } else if (isUrgent || !state.doubt?.isUrgent) {
      state.doubt = { ...symptom, isUrgent };
    }
  }

  #controlsFor(suspected: Likeness): Control[] {
    const isTarget = (url: string): boolean => suspected.kind === 'redirect' && redirectMark(url) === suspected.mark;
    return this.state.controls.filter(({ url, likeness }) => !isAlike(likeness, suspected) && !isTarget(url));
  }

  /** Any page will show that a host is back. They take turns, since one may have broken for good. */
  #nextControl(last?: string): string | undefined {
    const { controls } = this.state;
    this.state.controls = [
      ...controls.filter(({ url }) => url !== last),
      ...controls.filter(({ url }) => url === last),
    ];
    return this.state.controls[0]?.url;
  }

  #clear(isCleared: (suspect: HealthState['suspects'][number]) => boolean): void {
    const { state } = this;
    state.suspects = state.suspects.filter((suspect) => !isCleared(suspect));
    if (!state.suspects.some(({ likeness }) => isAlike(likeness, state.doubt?.likeness))) state.doubt = undefined;
  }
}

function reasonFor(likeness: Likeness): Trouble {
  if (isAway(likeness)) return 'unreachable';
  return likeness.kind === 'logged-out' || likeness.signIn ? 'logged-out' : 'blocked';
}
