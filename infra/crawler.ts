import { ArnFormat, CfnOutput, Duration, Lazy, Names, Stack, Token } from 'aws-cdk-lib';
import { AuthorizationType, EndpointType, LambdaRestApi, type RestApi } from 'aws-cdk-lib/aws-apigateway';
import type { Alarm, Metric } from 'aws-cdk-lib/aws-cloudwatch';
import type { ITable } from 'aws-cdk-lib/aws-dynamodb';
import { type OnEventOptions, Rule, RuleTargetInput, Schedule } from 'aws-cdk-lib/aws-events';
import { LambdaFunction } from 'aws-cdk-lib/aws-events-targets';
import { Grant, type IGrantable } from 'aws-cdk-lib/aws-iam';
import type { Function as Lambda } from 'aws-cdk-lib/aws-lambda';
import { SqsEventSource } from 'aws-cdk-lib/aws-lambda-event-sources';
import type { IBucket } from 'aws-cdk-lib/aws-s3';
import type { ISecret } from 'aws-cdk-lib/aws-secretsmanager';
import { Queue, QueueEncryption } from 'aws-cdk-lib/aws-sqs';
import type { IStateMachine } from 'aws-cdk-lib/aws-stepfunctions';
import { Construct } from 'constructs';
import { CRAWL_ENDED, EVENT_SOURCE, type MetricName, type StackConfig } from '../src/aws/config.js';
import { DEFAULTS, parseOptions } from '../src/model/options.js';
import { Alarms, ownMetric } from './alarms.js';
import { CHROMIUM_MEMORY_MB } from './chromium.js';
import { crawlerFunction, ONE_CORE_MB } from './crawler-function.js';
import { DepthLoop } from './depth-loop.js';
import { acknowledgeFindings } from './findings.js';
import type { CrawlerProps } from './props.js';
import { firingOf, type ScheduleProps } from './schedule.js';
import { CrawlStorage } from './storage.js';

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
  /** Runs the crawler module's `onEnd`, posts webhooks and writes exports. */
  readonly advancer: Lambda;
  readonly alarms: Alarm[];
  readonly #config: StackConfig;
  readonly #hasModule: boolean;
  readonly #storage: CrawlStorage;
  readonly #starter: Lambda;
  readonly #alarms: Alarms;
  readonly #schedules: string[] = [];

  constructor(scope: Construct, id: string, props: CrawlerProps = {}) {
    super(scope, id);
    const { crawler, environment, logRetention, render = false, concurrency = 8, retention } = props;
    checkProps(props, concurrency);
    const storage = new CrawlStorage(this, 'Storage', props);
    const deadLetters = new Queue(this, 'DeadLetters', { ...PRIVATE_QUEUE, retentionPeriod: Duration.days(14) });
    const turns = new Queue(this, 'Turns', {
      ...PRIVATE_QUEUE,
      visibilityTimeout: FETCHER_TIMEOUT.plus(Duration.minutes(1)),
      deadLetterQueue: { queue: deadLetters, maxReceiveCount: 5 },
    });
    const name = Names.uniqueResourceName(this, { maxLength: 100, separator: '-' });
    const config: StackConfig = {
      name,
      table: storage.table.tableName,
      bucket: storage.bucket.bucketName,
      queueUrl: turns.queueUrl,
      lanes: concurrency,
      maxCeiling: props.maxCeiling ?? DEFAULTS.ceiling,
      allowRanges: props.allowRanges,
      canRender: render,
      retentionMs: retention?.toMilliseconds(),
      headersSecret: props.headersSecret && secretIdOf(this, props.headersSecret),
      proxySecret: props.proxySecret && secretIdOf(this, props.proxySecret),
    };
    const common = { crawler, environment, logRetention, config };
    const network = { vpc: props.vpc, vpcSubnets: props.vpcSubnets, securityGroups: props.securityGroups };

    this.fetcher = crawlerFunction(this, 'Fetcher', {
      ...common,
      network,
      entry: 'fetcher',
      withChromium: render,
      memorySize: props.memorySize ?? (render ? CHROMIUM_MEMORY_MB : crawler ? 1024 : 512),
      timeout: FETCHER_TIMEOUT,
    });
    this.fetcher.addEventSource(new SqsEventSource(turns, { batchSize: 1, maxConcurrency: concurrency }));
    for (const secret of [props.headersSecret, props.proxySecret]) secret?.grantRead(this.fetcher);

    this.advancer = crawlerFunction(this, 'Advancer', {
      ...common,
      network,
      entry: 'advancer',
      memorySize: ONE_CORE_MB,
      timeout: Duration.minutes(5),
    });
    turns.grant(this.advancer, 'sqs:SendMessage');
    Grant.addToPrincipal({
      grantee: this.advancer,
      actions: ['events:PutEvents'],
      resourceArns: [Stack.of(this).formatArn({ service: 'events', resource: 'event-bus', resourceName: 'default' })],
      conditions: { 'ForAllValues:StringEquals': { 'events:source': EVENT_SOURCE } },
    });
    const loop = new DepthLoop(this, 'DepthLoop', this.advancer);
    const { stateMachine } = loop;

    const starter = crawlerFunction(this, 'Starter', {
      ...common,
      config: { ...config, stateMachine: stateMachine.stateMachineArn },
      entry: 'starter',
      memorySize: ONE_CORE_MB,
      timeout: Duration.seconds(29),
    });
    stateMachine.grantStartExecution(starter);
    for (const grantee of [this.fetcher, this.advancer, starter]) {
      storage.grantReadWrite(grantee);
      loop.grantWake(grantee);
    }
    for (const grantee of [this.advancer, starter]) storage.grantDelete(grantee);
    if (retention) {
      // The list is read at synth, when it has the schedules that are added later.
      const event = RuleTargetInput.fromObject({ schedules: Lazy.any({ produce: () => this.#schedules }) });
      const targets = [new LambdaFunction(starter, { event })];
      new Rule(this, 'Retention', { schedule: Schedule.rate(Duration.hours(1)), targets });
    }
    this.api = new LambdaRestApi(this, 'Api', {
      restApiName: name,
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
    this.#config = config;
    this.#hasModule = crawler !== undefined;
    this.#storage = storage;
    this.#starter = starter;
    this.#alarms = new Alarms(this, props.alarmTopic);
    this.#alarms.watchCrawls(name, deadLetters, stateMachine);
    this.alarms = this.#alarms.all;
    new CfnOutput(this, 'FirstCrawl', {
      description: 'Run this next',
      value: `npx --no-install ripplecrawl crawl --api ${this.url} --max-pages 20 example.com`,
    });
    acknowledgeFindings(this);
  }

  /**
   * Crawls at these times, each time since this schedule's last finished crawl. A firing is skipped while one of its
   * crawls is running. They have the label `schedule`, with this id.
   */
  addSchedule(id: string, props: ScheduleProps): Rule {
    const event = RuleTargetInput.fromObject(firingOf(id, props, this.#config, this.#hasModule));
    const targets = [new LambdaFunction(this.#starter, { event })];
    if (this.#schedules.push(id) === 1) this.#alarms.watchSchedules(this.#starter);
    return new Rule(this, `Schedule-${id}`, { schedule: props.schedule, targets });
  }

  /** Lists and reads the files of exports in the bucket, and nothing else there. */
  grantReadExports(grantee: IGrantable): Grant {
    return this.#storage.grantReadExports(grantee);
  }

  /** Lists crawls, and reads their status and pages. */
  grantRead(grantee: IGrantable): Grant {
    return this.#grant(grantee, ['GET']);
  }

  /** Starts, stops and resumes crawls, and asks for exports. It includes `grantRead`, which following a crawl needs. */
  grantStart(grantee: IGrantable): Grant {
    return this.#grant(grantee, ['GET', 'POST']);
  }

  grantDelete(grantee: IGrantable): Grant {
    return this.#grant(grantee, ['DELETE']);
  }

  /** A rule for the event that is sent when one of this crawler's runs ends. */
  onCrawlEnded(id: string, { target, eventPattern, ...options }: OnEventOptions = {}): Rule {
    const rule = new Rule(this, id, { ...options, targets: target && [target] });
    rule.addEventPattern({ source: [EVENT_SOURCE], detailType: [CRAWL_ENDED], detail: { stack: [this.#config.name] } });
    rule.addEventPattern(eventPattern);
    return rule;
  }

  metric(name: MetricName): Metric {
    return ownMetric(this.#config.name, name);
  }

  #grant(grantee: IGrantable, methods: string[]): Grant {
    const { stageName } = this.api.deploymentStage;
    const resourceArns = methods.map((method) => this.api.arnForExecuteApi(method, '/*', stageName));
    return Grant.addToPrincipal({ grantee, actions: ['execute-api:Invoke'], resourceArns });
  }
}

/**
 * A secret that was imported by name has an ARN without its random ending. Secrets Manager takes the last six letters
 * of a name such as `proxy-secret` for that ending, and so has to be given the name alone.
 */
function secretIdOf(scope: Construct, { secretFullArn, secretArn, env }: ISecret): string {
  const stack = Stack.of(scope);
  const isAtHome = env.account === stack.account && env.region === stack.region;
  const name = isAtHome ? stack.splitArn(secretArn, ArnFormat.COLON_RESOURCE_NAME).resourceName : undefined;
  return secretFullArn ?? name ?? secretArn;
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
