import type { RobotsFailure } from '../../model/failure.js';
import type { QueuedUrl } from '../../model/queued-url.js';
import { originOf } from '../../model/url.js';
import type { Likeness } from '../../policy/likeness.js';
import { isAway, isSilence } from '../../policy/likeness.js';
import { LONG_PAUSE_MS } from '../../policy/retries.js';
import type { Control, Symptom } from '../../storage/host-rows.js';
import type { Context } from '../context.js';
import type { Lease } from '../worker/lease.js';
import type { Assessed } from './assess.js';
import { assess } from './assess.js';
import type { Errand, Host } from './host.js';
import type { Hosts } from './hosts.js';
import { NetworkCheck } from './network-check.js';
import type { Origin } from './origin.js';
import type { HostRequests } from './requests.js';

const LOGIN_POLL_MS = 1000;

/** Makes the requests that a host needs on its own account: for robots.txt, for a control page, and to log in. */
export class Errands {
  readonly #network: NetworkCheck;

  constructor(
    private readonly context: Context,
    lease: Lease,
    private readonly hosts: Hosts,
    private readonly requests: HostRequests,
  ) {
    this.#network = new NetworkCheck(context, lease, requests);
  }

  async run(host: Host, errand: Errand, signal: AbortSignal): Promise<void> {
    const giveBack = this.hosts.borrow(host.name);
    try {
      if (errand.act === 'robots') await this.#askForRules(host, errand.origin, signal, errand.mayWait);
      else if (errand.act === 'check') await this.#check(host, signal);
      else await this.#logIn(host, errand.origin, signal);
    } catch (error) {
      if (!signal.aborted) throw error;
    } finally {
      this.requests.changed(host);
      giveBack();
    }
  }

  #askForRules(host: Host, origin: Origin, signal: AbortSignal, mayWait: boolean): Promise<void> {
    return this.requests.readRules(host, origin, signal, async (failure) => {
      const symptom = mayWait && origin.state.checkedAt === undefined && symptomOf(origin.url, failure);
      if (!symptom || !(await this.#isAway(host, failure, signal))) return false;
      origin.state.tries = 0;
      this.requests.changed(host, host.health.begin(symptom, this.context.clock.now()));
      return true;
    });
  }

  /** Whether a robots.txt that cannot be read is worth waiting for. One that never could be fails its pages at once. */
  async #isAway(host: Host, failure: RobotsFailure, signal: AbortSignal): Promise<boolean> {
    const [control] = host.health.state.controls;
    if (control) return isAway((await this.#askControl(host, control, signal)).likeness);
    if (host.hadPages || (failure.retryAfterMs ?? 0) > LONG_PAUSE_MS) return true;
    return isSilence(failure) && this.#network.isAway(signal);
  }

  async #askControl(host: Host, { url, conditions }: Control, signal: AbortSignal): Promise<Assessed> {
    const { web } = this.context;
    const request: QueuedUrl = { url, depth: 0, seed: url };
    const cookieVersion = host.session.cookies.version;
    const fetched = await this.requests.paced(host, signal, (access) =>
      web.fetch({ ...request, headers: { 'cache-control': 'no-cache', ...conditions } }, access),
    );
    if ('status' in fetched && fetched.status === 304) return { answer: fetched, message: '' };
    const access = this.requests.accessTo(host, signal);
    const { doubt, trouble } = host.health.state;
    // What showed without a browser would show in the control without one, and the host waits for this answer.
    const isPlain =
      this.context.crawl.settings.renderAuto && !web.classify && !(trouble?.symptom ?? doubt)?.likeness.isRendered;
    const answer =
      'status' in fetched && web.render && !isPlain
        ? await web.render(request, fetched, access, cookieVersion)
        : fetched;
    access.share.release();
    signal.throwIfAborted();
    return assess(this.context, host, request, answer, access);
  }

  /** Settles a doubt, or finds out whether the trouble is over. */
  async #check(host: Host, signal: AbortSignal): Promise<void> {
    const { clock, web } = this.context;
    const { health, session } = host;
    const { doubt, trouble } = health.state;
    const [askedAt, logins] = [clock.now(), session.logins];
    host.isChecking = true;
    const found = await this.#findSymptom(host, (trouble?.symptom ?? doubt)?.url ?? '', signal).finally(() => {
      host.isChecking = false;
    });
    // Other requests may have settled it meanwhile.
    if (health.state.trouble !== trouble || (!trouble && !health.state.doubt)) return;
    if (found) {
      if (web.login && !isAway(found.symptom.likeness)) session.lose(logins);
      const spoiled = health.begin(found.symptom, clock.now(), found.control);
      // Credentials that never worked will not start to.
      if (found.symptom.likeness.kind === 'logged-out' && host.isUnproven && !web.login) health.giveUp();
      return this.requests.changed(host, spoiled);
    }
    if (!trouble) return health.acquit(askedAt);
    health.recover(clock.now());
    if (trouble.symptom.likeness.kind === 'silent') host.pace.relax();
    this.hosts.isUrgent = true;
  }

  async #findSymptom(
    host: Host,
    suspect: string,
    signal: AbortSignal,
  ): Promise<{ symptom: Symptom; control?: string } | undefined> {
    const controls = host.health.controls();
    for (const control of controls) {
      const { answer, likeness, message } = await this.#askControl(host, control, signal);
      if (!likeness || !host.health.isBad(likeness, control)) continue;
      const retryAfterMs = 'status' in answer ? answer.retryAfterMs : undefined;
      return { symptom: { url: control.url, likeness, message, retryAfterMs }, control: control.url };
    }
    if (controls.length > 0) return undefined;
    const answer = await this.requests.robotsOf(host, originOf(suspect), signal);
    if ('text' in answer) return undefined;
    const symptom = symptomOf(originOf(suspect), answer);
    const isKnown = host.hasAnswered || host.hadPages || symptom?.likeness.kind === 'pause';
    return symptom && (isKnown || (isSilence(answer) && (await this.#network.isAway(signal))))
      ? { symptom }
      : undefined;
  }

  async #logIn(host: Host, origin: string, signal: AbortSignal): Promise<void> {
    const { clock, web } = this.context;
    const { session, health } = host;
    const access = this.requests.accessTo(host, signal);
    session.isLoggingIn = true;
    try {
      if (!(await session.claimLogin(host.seeds))) {
        session.askAt = clock.now() + LOGIN_POLL_MS;
        return;
      }
      const failure = await web.login?.(origin, access);
      await session.endLogin(failure || signal.aborted ? undefined : origin, !failure || !isSilence(failure));
      signal.throwIfAborted();
      if (!failure) return;
      const likeness: Likeness = { kind: isSilence(failure) ? 'silent' : 'logged-out' };
      const spoiled = health.begin({ url: `${origin}/`, likeness, message: failure.message }, clock.now());
      if (!session.mayLogIn) health.giveUp();
      this.requests.changed(host, spoiled);
    } finally {
      session.isLoggingIn = false;
      access.share.release();
    }
  }
}

/** Of a robots.txt that another try might get. */
function symptomOf(origin: string, { retry, message, retryAfterMs }: RobotsFailure): Symptom | undefined {
  const kind = (retryAfterMs ?? 0) > LONG_PAUSE_MS ? 'pause' : 'silent';
  return retry ? { url: `${origin}/`, likeness: { kind }, message, retryAfterMs } : undefined;
}
