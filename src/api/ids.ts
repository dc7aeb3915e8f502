import { randomUUID } from 'node:crypto';
import { InputError } from '../model/errors.js';
import { digest } from '../model/request.js';
import type { Key, Ports, Table } from '../storage/ports.js';
import { getOne, update } from '../storage/table.js';
import { API_LIMITS } from './limits.js';
import { Refusal } from './problem.js';

// An id is a time that counts down, so that the table lists the newest crawl first, and then a tag. The tag is a hash
// of the Idempotency-Key, if there was one, so that deleting a crawl finds the key's row.

const END_OF_TIME = 36 ** 8 * 10 - 1;
const TAG_LENGTH = 16;

interface IdClaim {
  id: string;
  /** Of the request's body. */
  fingerprint: string;
}

export const isCrawlId = (text: string): boolean => /^[\w-]{1,64}$/.test(text);

const claimKey = (id: string): Key => ({ pk: 'idempotency', sk: id.slice(-TAG_LENGTH) });

function newId(now: number, key: string): string {
  return (END_OF_TIME - now).toString(36) + digest(key).slice(0, TAG_LENGTH);
}

/** The order of an object's fields makes no difference. */
function fingerprintOf(body: object): string {
  const sorted = (_: string, value: unknown): unknown =>
    typeof value === 'object' && value !== null && !Array.isArray(value)
      ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)))
      : value;
  return digest(JSON.stringify(body, sorted));
}

/** The id for a start. All calls with one key get the same, however they overlap, since one swap decides it. */
export async function claimId(
  { table, clock }: Pick<Ports, 'table' | 'clock'>,
  key: string | undefined,
  body: object,
): Promise<string> {
  const id = newId(clock.now(), key ?? randomUUID());
  if (key === undefined) return id;
  if (key === '' || key.length > API_LIMITS.idempotencyKeyLength) {
    throw new InputError(`An Idempotency-Key has 1 to ${API_LIMITS.idempotencyKeyLength} characters`);
  }
  const claim: IdClaim = { id, fingerprint: fingerprintOf(body) };
  const stored = await update<IdClaim>(table, claimKey(id), (earlier) => (earlier ? undefined : claim));
  if (stored?.fingerprint === claim.fingerprint) return stored.id;
  throw new Refusal(422, 'This Idempotency-Key was used with another body. Send the same body, or a new key.');
}

/** Frees the key that the id was claimed with, if any. */
export async function releaseId(table: Table, id: string): Promise<void> {
  const row = await getOne<IdClaim>(table, claimKey(id));
  if (row?.value.id === id) await table.delete([row]);
}
