import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { buffer } from 'node:stream/consumers';
import { CreateTableCommand, DynamoDBClient } from '@aws-sdk/client-dynamodb';
import { CreateBucketCommand, S3Client } from '@aws-sdk/client-s3';
import { CreateQueueCommand, SQSClient } from '@aws-sdk/client-sqs';
import dynalite from 'dynalite';
import { buildApp } from 'fauxqs';

const urlOf = (server: Server) => `http://127.0.0.1:${(server.address() as AddressInfo).port}`;

/** fauxqs, taught what segments need: conditional PUTs, large bodies, and the listing of versions. */
function buildS3AndSqs() {
  const app = buildApp({ logger: false });
  app.removeAllContentTypeParsers();
  app.addContentTypeParser('application/x-amz-json-1.0', async (_, body) => JSON.parse(String(await buffer(body))));
  app.addContentTypeParser('*', async (_, body) => buffer(body));

  const writing = new Set<string>();
  app.addHook('preHandler', async (request, reply) => {
    if (request.method !== 'PUT' || request.headers['if-none-match'] !== '*') return;
    const [url = ''] = request.url.split('?');
    const refuse = (status: number, code: string) =>
      reply.status(status).type('application/xml').send(`<Error><Code>${code}</Code></Error>`);
    if (writing.has(url)) return refuse(409, 'ConditionalRequestConflict');
    writing.add(url);
    const isTaken = (await app.inject({ method: 'HEAD', url })).statusCode === 200;
    // The handler stores the object before the event loop turns.
    setImmediate(() => writing.delete(url));
    if (isTaken) return refuse(412, 'PreconditionFailed');
  });
  // It keeps no versions, and takes the request for a plain listing.
  app.addHook('onSend', async ({ query }, _, body) =>
    'versions' in Object(query) ? String(body).replaceAll('Contents>', 'Version>') : body,
  );
  return app;
}

/** DynamoDB, S3 and SQS on loopback, in this process. Close them yourself. */
export async function startEmulators() {
  const dynamo: Server = dynalite({ createTableMs: 0 }).listen(0, '127.0.0.1');
  const fauxqs = buildS3AndSqs();
  await Promise.all([once(dynamo, 'listening'), fauxqs.listen({ port: 0, host: '127.0.0.1' })]);
  const endpoints = { dynamodb: urlOf(dynamo), s3: urlOf(fauxqs.server), sqs: urlOf(fauxqs.server) };

  const config = { region: 'us-east-1', credentials: { accessKeyId: 'test', secretAccessKey: 'test' } };
  const clients = {
    dynamodb: new DynamoDBClient({ ...config, endpoint: endpoints.dynamodb }),
    s3: new S3Client({ ...config, endpoint: endpoints.s3, forcePathStyle: true }),
    sqs: new SQSClient({ ...config, endpoint: endpoints.sqs, useQueueUrlAsEndpoint: false }),
  };

  /** An empty table, bucket and queue, shaped as the stack's are. */
  async function createResources(name = `test-${randomUUID()}`) {
    const [queue] = await Promise.all([
      clients.sqs.send(new CreateQueueCommand({ QueueName: name })),
      clients.s3.send(new CreateBucketCommand({ Bucket: name })),
      clients.dynamodb.send(
        new CreateTableCommand({
          TableName: name,
          BillingMode: 'PAY_PER_REQUEST',
          AttributeDefinitions: ['pk', 'sk'].map((AttributeName) => ({ AttributeName, AttributeType: 'S' })),
          KeySchema: [
            { AttributeName: 'pk', KeyType: 'HASH' },
            { AttributeName: 'sk', KeyType: 'RANGE' },
          ],
        }),
      ),
    ]);
    return { tableName: name, bucketName: name, queueUrl: String(queue.QueueUrl) };
  }

  /** Points any SDK client at the emulators, and the other services at a closed port. */
  const env = {
    AWS_ACCESS_KEY_ID: 'test',
    AWS_SECRET_ACCESS_KEY: 'test',
    AWS_REGION: config.region,
    AWS_EC2_METADATA_DISABLED: 'true',
    AWS_ENDPOINT_URL: 'http://127.0.0.1:9',
    AWS_ENDPOINT_URL_DYNAMODB: endpoints.dynamodb,
    AWS_ENDPOINT_URL_S3: endpoints.s3,
    AWS_ENDPOINT_URL_SQS: endpoints.sqs,
  };

  async function close() {
    for (const client of Object.values(clients)) client.destroy();
    dynamo.closeAllConnections();
    // dynalite's own `close` also closes its table, and then a request that is still under way throws.
    await Promise.all([once(Server.prototype.close.call(dynamo), 'close'), fauxqs.close()]);
  }
  return { endpoints, env, clients, createResources, close };
}
