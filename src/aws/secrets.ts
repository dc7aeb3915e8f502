import * as z from 'zod';
import { InputError } from '../model/errors.js';
import { optionsSchema } from '../model/options.js';
import { toHeaders } from '../model/request.js';
import { CLIENT_OPTIONS } from './clients.js';
import type { StackConfig } from './config.js';

/** They are read for each turn and never stored, so a rotation takes effect by itself. */
export interface Secrets {
  proxy?: string;
  /** By origin. A caller picks the seeds, so the seeds cannot decide who gets these. */
  headers?: Map<string, Record<string, string>>;
}

const headersSchema = z.record(z.url({ protocol: /^https?$/ }), z.record(z.string(), z.string()));

/** No message here quotes a secret. */
export async function readSecrets({ headersSecret, proxySecret }: StackConfig): Promise<Secrets> {
  const [headers, proxy] = await Promise.all([headersSecret, proxySecret].map((id) => id && readSecret(id)));
  if (proxySecret && !optionsSchema.shape.proxy.safeParse(proxy).success) {
    throw new InputError("The stack's proxySecret must hold an http or https URL");
  }
  return { proxy, headers: headers === undefined ? undefined : parseHeaders(headers) };
}

function parseHeaders(json: string): Secrets['headers'] {
  try {
    const byOrigin = Object.entries(headersSchema.parse(JSON.parse(json)));
    return new Map(byOrigin.map(([url, headers]) => [new URL(url).origin, toHeaders(headers)]));
  } catch {
    throw new InputError(`The stack's headersSecret must hold JSON such as {"https://example.com": {"name": "value"}}`);
  }
}

async function readSecret(id: string): Promise<string> {
  const { GetSecretValueCommand, SecretsManagerClient } = await import('@aws-sdk/client-secrets-manager');
  const client = new SecretsManagerClient(CLIENT_OPTIONS);
  try {
    return (await client.send(new GetSecretValueCommand({ SecretId: id }))).SecretString?.trim() ?? '';
  } catch (error) {
    const { name, message } = error as Error;
    const isLasting = /^(AccessDenied|ResourceNotFound|InvalidRequest|DecryptionFailure)/.test(name);
    throw isLasting ? new InputError(`Cannot read the secret ${id}: ${message}`) : error;
  } finally {
    client.destroy();
  }
}
