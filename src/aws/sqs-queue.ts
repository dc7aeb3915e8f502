import { GetQueueAttributesCommand, SendMessageBatchCommand, type SQSClient } from '@aws-sdk/client-sqs';
import type { Queue, TurnMessage } from '../storage/ports.js';
import { chunked, retryRefused } from './batches.js';
import type { Meter } from './meter.js';

const MESSAGES_PER_SEND = 10;

export class SqsQueue implements Queue {
  constructor(
    private readonly client: SQSClient,
    private readonly url: string,
    private readonly meter: Meter,
  ) {}

  async send(messages: TurnMessage[]): Promise<void> {
    const send = async (batch: TurnMessage[]): Promise<TurnMessage[]> => {
      const Entries = batch.map((message, index) => ({ Id: String(index), MessageBody: JSON.stringify(message) }));
      // Lambda receives and deletes each message too.
      this.meter.add('sqsRequests', 1 + 2 * batch.length);
      const { Failed = [] } = await this.client.send(new SendMessageBatchCommand({ QueueUrl: this.url, Entries }));
      return Failed.flatMap(({ Id }) => batch[Number(Id)] ?? []);
    };
    await Promise.all(chunked(messages, MESSAGES_PER_SEND).map((batch) => retryRefused('A message', batch, send)));
  }

  /** Whether turns are waiting for a fetcher. */
  async hasBacklog(): Promise<boolean> {
    this.meter.add('sqsRequests');
    const { Attributes } = await this.client.send(
      new GetQueueAttributesCommand({ QueueUrl: this.url, AttributeNames: ['ApproximateNumberOfMessages'] }),
    );
    return Number(Attributes?.ApproximateNumberOfMessages) > 0;
  }
}
