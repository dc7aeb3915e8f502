import {
  type AttributeValue,
  BatchGetItemCommand,
  BatchWriteItemCommand,
  ConditionalCheckFailedException,
  type ConsumedCapacity,
  type DynamoDBClient,
  PutItemCommand,
  QueryCommand,
  type WriteRequest,
} from '@aws-sdk/client-dynamodb';
import pMap from 'p-map';
import type { Key, Range, Row, Table } from '../storage/ports.js';
import { chunked, retryRefused } from './batches.js';
import type { Meter } from './meter.js';

type Item = Record<string, AttributeValue>;

const KEYS_PER_GET = 100;
const ITEMS_PER_WRITE = 25;
const BATCHES_AT_ONCE = { concurrency: 8 };
const SWAPS_AT_ONCE = { concurrency: 32 };
const METERED = { ReturnConsumedCapacity: 'TOTAL' } as const;

const toKey = ({ pk, sk }: Key): Item => ({ pk: { S: pk }, sk: { S: sk } });
const nameOf = ({ pk, sk }: Key): string => `${pk} ${sk}`;

/** The value is one JSON string, since DynamoDB's own types would refuse a `meta` that is deep or has a huge number. */
const toItem = (row: Row<object>): Item => ({
  ...toKey(row),
  version: { N: String(row.version) },
  value: { S: JSON.stringify(row.value) },
});

export function toRow<T>({ pk, sk, version, value }: Item): Row<T> {
  return { pk: String(pk?.S), sk: String(sk?.S), version: Number(version?.N), value: JSON.parse(String(value?.S)) };
}

export class DynamoTable implements Table {
  constructor(
    private readonly client: DynamoDBClient,
    private readonly name: string,
    private readonly meter: Meter,
  ) {}

  async get<T>(keys: Key[], { stale = false } = {}): Promise<(Row<T> | undefined)[]> {
    const rows = new Map<string, Row<T>>();
    const read = async (Keys: Item[]): Promise<Item[]> => {
      const RequestItems = { [this.name]: { Keys, ConsistentRead: !stale } };
      const reply = await this.client.send(new BatchGetItemCommand({ RequestItems, ...METERED }));
      this.#bill('readUnits', reply.ConsumedCapacity?.[0]);
      for (const row of reply.Responses?.[this.name]?.map(toRow<T>) ?? []) rows.set(nameOf(row), row);
      return reply.UnprocessedKeys?.[this.name]?.Keys ?? [];
    };
    await pMap(chunked(keys.map(toKey), KEYS_PER_GET), (batch) => retryRefused('A read', batch, read), BATCHES_AT_ONCE);
    return keys.map((key) => rows.get(nameOf(key)));
  }

  async query<T>({ pk, prefix, after, limit }: Range): Promise<Row<T>[]> {
    const rows: Row<T>[] = [];
    let start = after === undefined ? undefined : toKey({ pk, sk: after });
    // A page ends at 1 MB, and even an empty one can have a next.
    do {
      const reply = await this.client.send(
        new QueryCommand({
          TableName: this.name,
          KeyConditionExpression: prefix ? 'pk = :pk AND begins_with(sk, :prefix)' : 'pk = :pk',
          ExpressionAttributeValues: { ':pk': { S: pk }, ...(prefix && { ':prefix': { S: prefix } }) },
          ExclusiveStartKey: start,
          Limit: limit - rows.length,
          ConsistentRead: true,
          ...METERED,
        }),
      );
      this.#bill('readUnits', reply.ConsumedCapacity);
      for (const item of reply.Items ?? []) rows.push(toRow(item));
      start = reply.LastEvaluatedKey;
    } while (start && rows.length < limit);
    return rows;
  }

  put(rows: Row<object>[]): Promise<void> {
    return this.#write(rows.map((row) => ({ PutRequest: { Item: toItem(row) } })));
  }

  swap(rows: Row<object>[]): Promise<boolean[]> {
    return pMap(rows, (row) => this.#swap(row), SWAPS_AT_ONCE);
  }

  delete(keys: Key[]): Promise<void> {
    return this.#write(keys.map((key) => ({ DeleteRequest: { Key: toKey(key) } })));
  }

  async #swap(row: Row<object>): Promise<boolean> {
    const condition =
      row.version === 1
        ? { ConditionExpression: 'attribute_not_exists(pk)' }
        : { ConditionExpression: 'version = :old', ExpressionAttributeValues: { ':old': { N: `${row.version - 1}` } } };
    try {
      const put = new PutItemCommand({ TableName: this.name, Item: toItem(row), ...condition, ...METERED });
      this.#bill('writeUnits', (await this.client.send(put)).ConsumedCapacity);
      return true;
    } catch (error) {
      if (!(error instanceof ConditionalCheckFailedException)) throw error;
      this.meter.add('writeUnits');
      return false;
    }
  }

  async #write(requests: WriteRequest[]): Promise<void> {
    const write = async (batch: WriteRequest[]): Promise<WriteRequest[]> => {
      const RequestItems = { [this.name]: batch };
      const reply = await this.client.send(new BatchWriteItemCommand({ RequestItems, ...METERED }));
      this.#bill('writeUnits', reply.ConsumedCapacity?.[0]);
      return reply.UnprocessedItems?.[this.name] ?? [];
    };
    await pMap(chunked(requests, ITEMS_PER_WRITE), (batch) => retryRefused('A write', batch, write), BATCHES_AT_ONCE);
  }

  #bill(unit: 'readUnits' | 'writeUnits', consumed: ConsumedCapacity | undefined): void {
    this.meter.add(unit, consumed?.CapacityUnits ?? 0);
  }
}
