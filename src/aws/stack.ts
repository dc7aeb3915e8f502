import { Logger } from '@aws-lambda-powertools/logger';
import { Metrics } from '@aws-lambda-powertools/metrics';
import { DynamoDBClient } from '@aws-sdk/client-dynamodb';
import { S3Client } from '@aws-sdk/client-s3';
import { SQSClient } from '@aws-sdk/client-sqs';
import type { Context } from 'aws-lambda';
import { ExportWriter } from '../api/export-writer.js';
import type { CrawlerDefinition, Hooks } from '../model/definition.js';
import { type Program, toProgram } from '../model/program.js';
import { type Ports, systemClock } from '../storage/ports.js';
import { CLIENT_OPTIONS } from './clients.js';
import { CONFIG_VARIABLE, METRICS, type MetricName, type StackConfig } from './config.js';
import { DynamoTable } from './dynamo-table.js';
import { Meter } from './meter.js';
import { S3Blobs } from './s3-blobs.js';
import { SqsQueue } from './sqs-queue.js';

/** The stack, as one of its functions sees it. */
export interface Stack {
  config: StackConfig;
  ports: Ports & { blobs: S3Blobs; queue: SqsQueue };
  meter: Meter;
  exports: ExportWriter;
  /** The owner's crawler module, if there is one. */
  program?(): Program;
  hooks: Hooks;
  logger: Logger;
  /** Starts an invocation, and returns its deadline. */
  begin(context: Context): number;
  publish(values: Partial<Record<MetricName, number>>): void;
}

export function connect(crawler?: CrawlerDefinition, { isFetcher = false } = {}): Stack {
  const config: StackConfig = JSON.parse(String(process.env[CONFIG_VARIABLE]));
  // Only a fetcher with Chromium runs on x86.
  const meter = new Meter(isFetcher && config.canRender);
  const logger = new Logger({ serviceName: config.name });
  const metrics = new Metrics({ namespace: METRICS.namespace, serviceName: config.name });
  // An emulator has one host for all buckets, and hands out queue URLs that name the real AWS.
  const s3 = new S3Client({ ...CLIENT_OPTIONS, forcePathStyle: process.env.AWS_ENDPOINT_URL !== undefined });
  const sqs = new SQSClient({ ...CLIENT_OPTIONS, useQueueUrlAsEndpoint: false });
  const program = crawler && ((): Program => toProgram(crawler));
  const ports = {
    table: new DynamoTable(new DynamoDBClient(CLIENT_OPTIONS), config.table, meter),
    blobs: new S3Blobs(s3, config.bucket, meter),
    queue: new SqsQueue(sqs, config.queueUrl, meter),
    clock: systemClock,
    meter: meter.take,
  };
  return {
    config,
    ports,
    meter,
    exports: new ExportWriter(ports, ports.blobs, (crawl, name, { parts, written, unconverted, damaged }) =>
      logger.info('Export written', { crawl, name, parts, written, unconverted, damaged }),
    ),
    program,
    hooks: program?.().hooks ?? {},
    logger,
    begin(context) {
      logger.addContext(context);
      meter.startInvocation(Number(context.memoryLimitInMB));
      return Date.now() + context.getRemainingTimeInMillis();
    },
    publish(values) {
      for (const [name, value] of Object.entries(values)) metrics.addMetric(name, 'None', value);
      metrics.publishStoredMetrics();
    },
  };
}
