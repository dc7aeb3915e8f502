import { CfnOutput, Duration, Names, Stack, Token } from 'aws-cdk-lib';
import { AuthorizationType, EndpointType, LambdaRestApi, type RestApi } from 'aws-cdk-lib/aws-apigateway';
import type { Alarm, Metric } from 'aws-cdk-lib/aws-cloudwatch';
import type { ITable } from 'aws-cdk-lib/aws-dynamodb';
import { type OnEventOptions, Rule, Schedule } from 'aws-cdk-lib/aws-events';
import { LambdaFunction } from 'aws-cdk-lib/aws-events-targets';
import { Grant, type IGrantable } from 'aws-cdk-lib/aws-iam';
import type { Function as Lambda } from 'aws-cdk-lib/aws-lambda';
import { SqsEventSource } from 'aws-cdk-lib/aws-lambda-event-sources';
import type { IBucket } from 'aws-cdk-lib/aws-s3';
import { Queue, QueueEncryption } from 'aws-cdk-lib/aws-sqs';
import type { IStateMachine } from 'aws-cdk-lib/aws-stepfunctions';
import { Construct } from 'constructs';
import { CRAWL_ENDED, EVENT_SOURCE, type MetricName, type StackConfig } from '../src/aws/config.js';
import { DEFAULTS, parseOptions } from '../src/model/options.js';
import { addAlarms, ownMetric } from './alarms.js';
import { CHROMIUM_MEMORY_MB } from './chromium.js';
import { crawlerFunction } from './crawler-function.js';
import { DepthLoop } from './depth-loop.js';
import { acknowledgeFindings } from './findings.js';
import type { CrawlerProps } from './props.js';
import { Storage } from './storage.js';

const FETCHER_TIMEOUT = Duration.minutes(15);
const PRIVATE_QUEUE = { encryption: QueueEncryption.SQS_MANAGED, enforceSSL: true };

/** A crawler with its HTTP API. docs/deploy.md describes it. */
export class Crawler extends Construct {
  /** For `ripplecrawl --api`. */
  readonly url: string;
  readonly api: RestApi;
  readonly table: ITable;
  readonly bucket: IBucket;
  readonly stateMachine: IStateMachine;
  /** Runs the crawler module's handlers. Grant it what they use. */
  readonly fetcher: Lambda;
  /** Runs the crawler module's `onEnd`. */
  readonly advancer: Lambda;
  readonly alarms: Alarm[];
  readonly #name: string;

  constructor(scope: Construct, id: string, props: CrawlerProps = {}) {
    super(scope, id);
    const { crawler, environment, logRetention, render = false, concurrency = 8, retention } = props;
    checkProps(props, concurrency);
    const storage = new Storage(this, 'Storage', props);
    const deadLetters = new Queue(this, 'DeadLetters', { ...PRIVATE_QUEUE, retentionPeriod: Duration.days(14) });
    const turns = new Queue(this, 'Turns', {
      ...PRIVATE_QUEUE,
      visibilityTimeout: FETCHER_TIMEOUT.plus(Duration.minutes(1)),
      deadLetterQueue: { queue: deadLetters, maxReceiveCount: 5 },
    });
    this.#name = Names.uniqueResourceName(this, { maxLength: 100, separator: '-' });
    const config: StackConfig = {
      name: this.#name,
      table: storage.table.tableName,
      bucket: storage.bucket.bucketName,
      queueUrl: turns.queueUrl,
      lanes: concurrency,
      maxCeiling: props.maxCeiling ?? DEFAULTS.ceiling,
      allowRanges: props.allowRanges,
      canRender: render,
      retentionMs: retention?.toMilliseconds(),
      headersSecret: props.headersSecret?.secretArn,
      proxySecret: props.proxySecret?.secretArn,
    };
    const common = { crawler, environment, logRetention, config };

    this.fetcher = crawlerFunction(this, 'Fetcher', {
      ...common,
      entry: 'fetcher',
      withChromium: render,
      memorySize: props.memorySize ?? (render ? CHROMIUM_MEMORY_MB : crawler ? 1024 : 512),
      timeout: FETCHER_TIMEOUT,
    });
    this.fetcher.addEventSource(new SqsEventSource(turns, { batchSize: 1, maxConcurrency: concurrency }));
    storage.grant(this.fetcher, ['s3:GetObject', 's3:PutObject']);
    for (const secret of [props.headersSecret, props.proxySecret]) secret?.grantRead(this.fetcher);

    const timeout = Duration.minutes(5);
    this.advancer = crawlerFunction(this, 'Advancer', { ...common, entry: 'advancer', memorySize: 512, timeout });
    storage.grant(this.advancer, ['s3:DeleteObject']);
    turns.grant(this.advancer, 'sqs:SendMessage');
    Grant.addToPrincipal({
      grantee: this.advancer,
      actions: ['events:PutEvents'],
      resourceArns: [Stack.of(this).formatArn({ service: 'events', resource: 'event-bus', resourceName: 'default' })],
      conditions: { 'ForAllValues:StringEquals': { 'events:source': EVENT_SOURCE } },
    });
    const { stateMachine } = new DepthLoop(this, 'DepthLoop', this.advancer);

    const starter = crawlerFunction(this, 'Starter', {
      ...common,
      config: { ...config, stateMachine: stateMachine.stateMachineArn },
      entry: 'starter',
      memorySize: 1769,
      timeout: Duration.seconds(29),
    });
    storage.grant(starter, ['s3:GetObject', 's3:PutObject', 's3:DeleteObject']);
    stateMachine.grantStartExecution(starter);
    if (retention) {
      new Rule(this, 'Retention', {
        schedule: Schedule.rate(Duration.hours(1)),
        targets: [new LambdaFunction(starter)],
      });
    }
    this.api = new LambdaRestApi(this, 'Api', {
      restApiName: this.#name,
      handler: starter,
      integrationOptions: { allowTestInvoke: false },
      endpointTypes: [EndpointType.REGIONAL],
      defaultMethodOptions: { authorizationType: AuthorizationType.IAM },
      deployOptions: { stageName: 'api', throttlingRateLimit: 50, throttlingBurstLimit: 100 },
      cloudWatchRole: false,
    });

    this.url = this.api.url;
    this.table = storage.table;
    this.bucket = storage.bucket;
    this.stateMachine = stateMachine;
    this.alarms = addAlarms(this, { name: this.#name, deadLetters, stateMachine, topic: props.alarmTopic });
    new CfnOutput(this, 'FirstCrawl', {
      description: 'Run this next',
      value: `npx --no-install ripplecrawl crawl --api ${this.url} --max-pages 20 example.com`,
    });
    acknowledgeFindings(this);
  }

  /** Lists crawls, and reads their status and pages. */
  grantRead(grantee: IGrantable): Grant {
    return this.#grant(grantee, ['GET']);
  }

  /** Starts, stops and resumes crawls. It includes `grantRead`, which following a crawl needs. */
  grantStart(grantee: IGrantable): Grant {
    return this.#grant(grantee, ['GET', 'POST']);
  }

  grantDelete(grantee: IGrantable): Grant {
    return this.#grant(grantee, ['DELETE']);
  }

  /** A rule for the event that is sent when one of this crawler's runs ends. */
  onCrawlEnded(id: string, { target, eventPattern, ...options }: OnEventOptions = {}): Rule {
    const rule = new Rule(this, id, { ...options, targets: target && [target] });
    rule.addEventPattern({ source: [EVENT_SOURCE], detailType: [CRAWL_ENDED], detail: { stack: [this.#name] } });
    rule.addEventPattern(eventPattern);
    return rule;
  }

  metric(name: MetricName): Metric {
    return ownMetric(this.#name, name);
  }

  #grant(grantee: IGrantable, methods: string[]): Grant {
    const { stageName } = this.api.deploymentStage;
    const resourceArns = methods.map((method) => this.api.arnForExecuteApi(method, '/*', stageName));
    return Grant.addToPrincipal({ grantee, actions: ['execute-api:Invoke'], resourceArns });
  }
}

function checkProps({ allowRanges, maxCeiling }: CrawlerProps, concurrency: number): void {
  if (!Number.isInteger(concurrency) || concurrency < 2 || concurrency > 200) {
    throw new Error(`concurrency must be a whole number from 2 to 200, and not ${concurrency}`);
  }
  parseOptions(
    { ceiling: maxCeiling, allowRanges: allowRanges?.filter((range) => !Token.isUnresolved(range)) },
    { spell: (name) => (name === 'ceiling' ? 'maxCeiling' : name) },
  );
}
