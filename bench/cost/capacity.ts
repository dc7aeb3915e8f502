import type { AttributeValue, WriteRequest } from '@aws-sdk/client-dynamodb';
import type { Call } from '../../test/rig/proxy.js';

type Item = Record<string, AttributeValue>;

const WRITE_UNIT_BYTES = 1024;
const READ_UNIT_BYTES = 4096;

const sum = (numbers: number[]): number => numbers.reduce((total, number) => total + number, 0);

/** By the rules of "DynamoDB item sizes and formats" in the developer guide. */
function sizeOf({ S, N, B, M, L }: AttributeValue): number {
  if (S !== undefined) return Buffer.byteLength(S);
  if (N !== undefined) return 1 + Math.ceil(N.length / 2);
  if (B !== undefined) return Buffer.byteLength(String(B), 'base64');
  if (M) return 3 + Object.keys(M).length + sizeOfItem(M);
  if (L) return 3 + L.length + sum(L.map(sizeOf));
  return 1;
}

const sizeOfItem = (item: Item): number =>
  sum(Object.entries(item).map(([name, value]) => name.length + sizeOf(value)));

/** What a row is for, to show where the units go. */
function kindOf({ pk }: Item): string {
  return `${/#([a-z]+)/.exec(pk?.S ?? '')?.[1] ?? pk?.S} rows`;
}

export interface Charge {
  unit: 'writeUnits' | 'readUnits';
  amount: number;
  what: string;
}

/** Works out capacity units from DynamoDB's traffic alone, and so takes neither the emulator's word nor the stack's. */
export class Capacity {
  /** A write is billed by the larger of the old item and the new. */
  readonly #sizes = new Map<string, number>();

  chargesOf({ action, input }: Call, isRefused: boolean, output: { Items?: Item[] }): Charge[] {
    const requests = Object.values<Call['input']>(input.RequestItems ?? {});
    switch (action) {
      case 'PutItem':
        return [this.#write(input.Item, sizeOfItem(input.Item), isRefused)];
      case 'DeleteItem':
        return [this.#write(input.Key, 0, isRefused)];
      case 'BatchWriteItem':
        return requests
          .flat()
          .map(({ PutRequest: { Item } = { Item: undefined }, DeleteRequest }: WriteRequest) =>
            Item ? this.#write(Item, sizeOfItem(Item), false) : this.#write(DeleteRequest?.Key ?? {}, 0, false),
          );
      case 'GetItem':
        return [this.#get(input.Key, input.ConsistentRead)];
      case 'BatchGetItem':
        return requests.flatMap(({ Keys, ConsistentRead }) => Keys.map((key: Item) => this.#get(key, ConsistentRead)));
      case 'Query': {
        const partition = Object.values<AttributeValue>(input.ExpressionAttributeValues)[0];
        const bytes = sum((output.Items ?? []).map((item) => this.#sizes.get(idOf(item)) ?? sizeOfItem(item)));
        return [read(bytes, input.ConsistentRead, `query ${kindOf({ pk: partition })}`)];
      }
      default:
        throw new Error(`Say here how DynamoDB bills ${action}`);
    }
  }

  #write(key: Item, bytes: number, isRefused: boolean): Charge {
    const amount = Math.ceil(Math.max(1, bytes, this.#sizes.get(idOf(key)) ?? 0) / WRITE_UNIT_BYTES);
    if (!isRefused) this.#sizes.set(idOf(key), bytes);
    return {
      unit: 'writeUnits',
      amount,
      what: `${isRefused ? 'refused put' : bytes ? 'put' : 'delete'} ${kindOf(key)}`,
    };
  }

  #get(key: Item, isConsistent?: boolean): Charge {
    return read(this.#sizes.get(idOf(key)) ?? 0, isConsistent, `${isConsistent ? 'get' : 'stale get'} ${kindOf(key)}`);
  }
}

const idOf = ({ pk, sk }: Item): string => `${pk?.S} ${sk?.S}`;

/** A read that finds nothing costs as much as one of a small item. */
function read(bytes: number, isConsistent: boolean | undefined, what: string): Charge {
  return { unit: 'readUnits', amount: Math.ceil(Math.max(1, bytes) / READ_UNIT_BYTES) / (isConsistent ? 1 : 2), what };
}
