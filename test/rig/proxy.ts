import { Agent } from 'undici';
import { type HttpRequest, listen, type Reply } from './server.js';

/** A request to AWS. */
export interface Call extends HttpRequest {
  /** The access key that signed it, which the rig sets to the caller's name. */
  caller: string;
  /** As a signature names it: `dynamodb`, `s3`, `sqs`, `states`, `events` or `lambda`. */
  service: string;
  action: string;
  /** The body of a service that speaks JSON. */
  // biome-ignore lint/suspicious/noExplicitAny: each action has its own shape
  input: any;
}

export type Service = (call: Call) => Promise<Reply | undefined>;

/** Sees each call on its way, and may record, change, repeat or answer it. */
export type Layer = (call: Call, next: Service) => Promise<Reply | undefined>;

function s3ActionOf(method: string, { pathname, searchParams }: URL) {
  if (searchParams.has('delete')) return 'DeleteObjects';
  if (searchParams.has('versions')) return 'ListObjectVersions';
  if (method === 'GET' && /^\/[^/]+\/?$/.test(pathname)) return 'ListObjects';
  return `${method[0]}${method.slice(1).toLowerCase()}Object`;
}

function callOf(request: HttpRequest): Call {
  const url = new URL(request.path, 'http://aws');
  const { authorization = '', 'x-amz-target': target } = request.headers;
  const credential = /Credential=([^,]+)/.exec(authorization)?.[1] ?? url.searchParams.get('X-Amz-Credential') ?? '';
  const [caller, , , service = 's3'] = credential.split('/');
  if (service === 's3') return { ...request, caller, service, action: s3ActionOf(request.method, url), input: {} };
  const action = service === 'lambda' ? 'Invoke' : String(target).replace(/.*\./, '');
  return { ...request, caller, service, action, input: JSON.parse(String(request.body) || '{}') };
}

export const withInput = (call: Call, input: unknown): Call => ({
  ...call,
  input,
  body: Buffer.from(JSON.stringify(input)),
});

/** One endpoint for all of AWS. Fill `services` with a function or an emulator's URL each, and `layers` at any time. */
export async function startProxy() {
  const services: Record<string, Service | string> = {};
  const layers: Layer[] = [];
  const agent = new Agent({ connections: 64 });

  async function deliver(call: Call): Promise<Reply | undefined> {
    const service = services[call.service];
    if (!service) throw new Error(`${call.caller} called ${call.service}, which the rig does not serve`);
    if (typeof service === 'function') return service(call);
    const { expect, connection, 'content-length': length, 'transfer-encoding': coding, ...headers } = call.headers;
    const { path, method, body } = call;
    try {
      const answer = await agent.request({ origin: service, path, method, headers, body });
      return { status: answer.statusCode, headers: answer.headers, body: Buffer.from(await answer.body.arrayBuffer()) };
    } catch {
      // The caller sees what the proxy saw: a connection that broke.
      return undefined;
    }
  }

  const from =
    (index: number): Service =>
    (call) =>
      layers[index] ? layers[index](call, from(index + 1)) : deliver(call);
  const server = await listen((request) => from(0)(callOf(request)));
  async function close() {
    server.close();
    await agent.destroy();
  }
  return { ...server, services, layers, close };
}

export type AwsProxy = Awaited<ReturnType<typeof startProxy>>;

/** The name or ARN that a call to Lambda's Invoke API is for. */
export const functionOf = ({ path }: Call) => decodeURIComponent(path.split('/')[3]);
