import { type ChildProcess, fork } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';
import { credentialsOf } from './account.js';
import type { StackTime } from './time.js';

const RUNTIME = fileURLToPath(new URL('runtime.mjs', import.meta.url));
/** On the machine's clock. On a fast one, a cold start on a busy machine would count as a timeout. */
const SHORTEST_TIMEOUT_MS = 29_000;

export interface FunctionSpec {
  name: string;
  arn: string;
  role: string;
  /** The bundle's folder in the cloud assembly. */
  folder: string;
  handler: string;
  environment: Record<string, string>;
  memoryMb: number;
  timeoutMs: number;
}

interface InvocationResult {
  result?: unknown;
  error?: { errorType: string; errorMessage: string };
}

export interface Invocation extends InvocationResult {
  spec: FunctionSpec;
  /** In the stack's time, with the start of the process if it was a cold one. */
  durationMs: number;
  cpuMs: number;
  peakMb: number;
}

/** What `runtime.mjs` sends back. A process that has died reports no usage. */
type RuntimeReply = InvocationResult & { cpuMs?: number; peakMb?: number };

/** One execution environment. */
class Sandbox {
  /** Its session token, by which the proxy tells its calls from those of others. */
  readonly id = randomUUID();
  readonly #child: ChildProcess;
  #cpuMs = 0;
  #answer?: (reply: RuntimeReply) => void;
  isAlive = true;

  constructor(
    readonly spec: FunctionSpec,
    private readonly host: LambdaHost,
  ) {
    this.#child = fork(RUNTIME, [JSON.stringify(host.time)], {
      cwd: spec.folder,
      execPath: process.env.LAMBDA_NODE,
      execArgv: [],
      stdio: ['ignore', 'pipe', 'pipe', 'ipc'],
      env: {
        ...spec.environment,
        ...credentialsOf(spec.name, host.endpoint),
        AWS_SESSION_TOKEN: this.id,
        _HANDLER: spec.handler,
        LAMBDA_TASK_ROOT: spec.folder,
        AWS_LAMBDA_FUNCTION_NAME: spec.name,
        AWS_LAMBDA_FUNCTION_MEMORY_SIZE: String(spec.memoryMb),
      },
    });
    for (const input of [this.#child.stdout, this.#child.stderr]) {
      if (input) createInterface({ input }).on('line', (line) => host.logs.push(line));
    }
    this.#child.on('message', (reply: InvocationResult) => this.#answer?.(reply));
    // A send to a process that has just died fails, and its exit then gives the answer.
    this.#child.on('error', () => {});
    this.#child.on('exit', (code, signal) => {
      this.isAlive = false;
      this.#answer?.({ error: { errorType: 'Runtime.ExitError', errorMessage: `Exited with ${signal ?? code}` } });
    });
  }

  async run(event: unknown): Promise<Invocation> {
    const { spec } = this;
    const { time } = this.host;
    const startedAt = time.now();
    const timer = setTimeout(
      () => {
        this.#answer?.({ error: { errorType: 'Sandbox.Timedout', errorMessage: `${spec.name} timed out` } });
        this.kill();
      },
      Math.max(time.real(spec.timeoutMs), SHORTEST_TIMEOUT_MS),
    );
    const context = {
      awsRequestId: randomUUID(),
      functionName: spec.name,
      invokedFunctionArn: spec.arn,
      memoryLimitInMB: String(spec.memoryMb),
    };
    const reply = await new Promise<RuntimeReply>((resolve) => {
      this.#answer = resolve;
      this.#child.send({ event, context, deadline: startedAt + spec.timeoutMs });
    });
    clearTimeout(timer);
    const cpuMs = (reply.cpuMs ?? this.#cpuMs) - this.#cpuMs;
    this.#cpuMs += cpuMs;
    return { peakMb: 0, ...reply, spec, cpuMs, durationMs: time.now() - startedAt };
  }

  kill() {
    this.isAlive = false;
    this.#child.kill('SIGKILL');
  }
}

/** Runs bundles as Lambda does: one event at a time in a process, and a warm process before a new one. */
export class LambdaHost {
  readonly invocations: Invocation[] = [];
  readonly logs: string[] = [];
  readonly busy = new Set<Sandbox>();
  #warm: Sandbox[] = [];
  #isClosed = false;

  constructor(
    readonly functions: FunctionSpec[],
    /** Where the bundles find AWS. */
    readonly endpoint: string,
    readonly time: StackTime,
  ) {}

  find(nameOrArn: string) {
    const spec = this.functions.find(({ name }) => nameOrArn.split(':').includes(name));
    if (!spec) throw new Error(`The stack has no function ${nameOrArn}`);
    return spec;
  }

  async invoke(nameOrArn: string, event: unknown): Promise<InvocationResult> {
    if (this.#isClosed) return { error: { errorType: 'Host.Closed', errorMessage: 'The Lambda host is closed' } };
    const spec = this.find(nameOrArn);
    const sandbox = this.#warm.findLast((warm) => warm.spec === spec && warm.isAlive) ?? new Sandbox(spec, this);
    this.#warm = this.#warm.filter((warm) => warm !== sandbox && warm.isAlive);
    this.busy.add(sandbox);
    const invocation = await sandbox.run(event);
    this.busy.delete(sandbox);
    this.#warm.push(sandbox);
    this.invocations.push({ ...invocation, result: undefined });
    return invocation;
  }

  close() {
    this.#isClosed = true;
    for (const sandbox of [...this.busy, ...this.#warm]) sandbox.kill();
  }
}
