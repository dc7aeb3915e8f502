import { dirname } from 'node:path';
import aslValidator from 'asl-validator';
import { App, Duration, SecretValue, Stack, Validations } from 'aws-cdk-lib';
import { Match, Template } from 'aws-cdk-lib/assertions';
import { Vpc } from 'aws-cdk-lib/aws-ec2';
import { Schedule } from 'aws-cdk-lib/aws-events';
import { AccountRootPrincipal, Role } from 'aws-cdk-lib/aws-iam';
import { Key } from 'aws-cdk-lib/aws-kms';
import { Bucket } from 'aws-cdk-lib/aws-s3';
import { Secret } from 'aws-cdk-lib/aws-secretsmanager';
import { Topic } from 'aws-cdk-lib/aws-sns';
import { AwsSolutionsChecks } from 'cdk-nag';
import { Crawler, type CrawlerProps } from 'ripplecrawl/cdk';
import { expect, onTestFinished, test, vi } from 'vitest';
import { Template as Resolved } from '../rig/template.js';
import { scratch, scratchFile } from '../support/run.js';
import { times } from '../support/site.js';

function stackWith(props: (stack: Stack) => CrawlerProps = () => ({})) {
  vi.stubEnv('CDK_VALIDATION', 'true');
  onTestFinished(() => void vi.unstubAllEnvs());
  const app = new App({ outdir: scratch() });
  const stack = new Stack(app, 'Test');
  return { app, stack, crawler: new Crawler(stack, 'Crawler', props(stack)) };
}

test('by default it is private, retained, throttled and fit for a new account, and the linters agree', () => {
  const { app, stack } = stackWith();
  Validations.of(app).addPlugins(new AwsSolutionsChecks(app));
  const template = Template.fromStack(stack);
  for (const type of ['AWS::DynamoDB::Table', 'AWS::S3::Bucket'])
    template.hasResource(type, { DeletionPolicy: 'Retain' });
  template.hasResourceProperties('AWS::S3::Bucket', {
    BucketEncryption: Match.anyValue(),
    PublicAccessBlockConfiguration: { BlockPublicAcls: true, RestrictPublicBuckets: true },
  });
  template.allResourcesProperties('AWS::ApiGateway::Method', { AuthorizationType: 'AWS_IAM' });
  template.hasResourceProperties('AWS::ApiGateway::Stage', { MethodSettings: [{ ThrottlingRateLimit: 50 }] });
  template.allResourcesProperties('AWS::Lambda::Function', {
    Runtime: 'nodejs24.x',
    ReservedConcurrentExecutions: Match.absent(),
  });
  template.hasResourceProperties('AWS::Lambda::EventSourceMapping', {
    BatchSize: 1,
    ScalingConfig: { MaximumConcurrency: 8 },
  });
  template.allResourcesProperties('AWS::IAM::Role', { ManagedPolicyArns: Match.absent() });
  template.resourceCountIs('AWS::CloudWatch::Alarm', 3);
  expect(JSON.stringify(template.findOutputs('*'))).toContain('ripplecrawl crawl --api');

  const { DefinitionString } = new Resolved(app.outdir, 'Test').one('StepFunctions::StateMachine').properties;
  expect(aslValidator(JSON.parse(DefinitionString))).toMatchObject({ isValid: true, errors: [] });
});

test('it takes a bucket, a VPC, a topic, secrets and schedules, and grants by method', () => {
  const { app, stack, crawler } = stackWith((scope) => ({
    bucket: Bucket.fromBucketName(scope, 'Mine', 'my-bucket'),
    vpc: Vpc.fromVpcAttributes(scope, 'Vpc', {
      vpcId: 'vpc-0123abcd',
      availabilityZones: ['a'],
      privateSubnetIds: ['subnet-0123abcd'],
    }),
    alarmTopic: new Topic(scope, 'Topic', { enforceSSL: true, masterKey: new Key(scope, 'Key') }),
    headersSecret: new Secret(scope, 'Headers'),
    proxySecret: Secret.fromSecretNameV2(scope, 'Proxy', 'proxy-secret'),
    retention: Duration.days(30),
    memorySize: 700,
  }));
  const nightly = { schedule: Schedule.cron({ hour: '3', minute: '0' }), seeds: ['https://shop.example/'] };
  const webhook = SecretValue.secretsManager('hook').unsafeUnwrap();
  crawler.addSchedule('Nightly', { ...nightly, webhook, include: ['<a>"\\d'], exports: [{ format: 'csv' }] });
  for (const [wrong, message] of [
    [{ maxPage: 1 }, /Nightly2: .*Did you mean maxPages/],
    [{ exports: [{ format: 'xlsx' }] }, /exports\[0\]/],
    [{ exports: [{}, {}] }, /Two exports/],
    [{ waitFor: 'h1' }, /render prop/],
    [{ include: [/a/] }, /as text/],
    [{ headers: { Cookie: 'id=1' } }, /Cookie header .* headersSecret/],
    [{ seeds: [] }, /needs seeds/],
    [{ seeds: times(500, (i) => `https://shop.example/${i}`) }, /8192 characters/],
  ] as const) {
    expect(() => crawler.addSchedule('Nightly2', { ...nightly, ...wrong } as never)).toThrow(message);
  }
  const roleOf = (id: string) => new Role(stack, id, { assumedBy: new AccountRootPrincipal() });
  crawler.grantRead(roleOf('Reader'));
  crawler.grantStart(roleOf('Runner'));
  crawler.grantReadExports(roleOf('Indexer'));
  crawler.onCrawlEnded('Ended');
  const template = Template.fromStack(stack);
  const policies = Object.entries(template.findResources('AWS::IAM::Policy'));
  const holders = (text: string) =>
    policies.flatMap(([id, policy]) =>
      JSON.stringify(policy).includes(text) ? id.replace(/(Role)?Default.*/, '') : [],
    );

  template.resourceCountIs('AWS::S3::Bucket', 0);
  template.hasResourceProperties('AWS::Lambda::Function', { MemorySize: 700 });
  template.hasResourceProperties('AWS::Events::Rule', { ScheduleExpression: 'rate(1 hour)' });
  template.hasResourceProperties('AWS::Events::Rule', { EventPattern: { 'detail-type': ['Crawl Ended'] } });
  expect(holders('my-bucket/*')).toEqual([]);
  expect(holders('secretsmanager:GetSecretValue')).toEqual(['CrawlerFetcher']);
  expect([holders('/GET/*'), holders('/POST/*'), holders('/DELETE/*')]).toEqual([['Reader', 'Runner'], ['Runner'], []]);
  expect(holders('ripplecrawl/exports/*')).toEqual(['Indexer']);
  expect(holders('kms:GenerateDataKey').sort()).toEqual(['CrawlerAdvancer', 'CrawlerFetcher', 'CrawlerStarter']);
  expect(holders('ec2:CreateNetworkInterface').sort()).toEqual(['CrawlerAdvancer', 'CrawlerFetcher']);
  template.resourcePropertiesCountIs('AWS::Lambda::Function', { VpcConfig: { SubnetIds: ['subnet-0123abcd'] } }, 2);

  const cloudWatch = { Effect: 'Allow', Principal: { Service: 'cloudwatch.amazonaws.com' } };
  const admitting = { Statement: Match.arrayWith([Match.objectLike(cloudWatch)]) };
  template.hasResourceProperties('AWS::SNS::TopicPolicy', { PolicyDocument: admitting });
  template.hasResourceProperties('AWS::KMS::Key', { KeyPolicy: admitting });
  template.resourcePropertiesCountIs('AWS::CloudWatch::Alarm', { AlarmActions: [Match.anyValue()] }, 4);

  const resolved = new Resolved(app.outdir, 'Test');
  expect(JSON.parse(resolved.functions()[0].environment.RIPPLECRAWL_STACK).proxySecret).toBe('proxy-secret');
  const inputs = resolved.all('Events::Rule').flatMap(({ properties }) => properties.Targets?.[0].Input ?? []);
  expect(inputs.map((input) => JSON.parse(input))).toMatchObject([
    { schedules: ['Nightly'] },
    {
      schedule: 'Nightly',
      body: { include: ['<a>"\\d'], webhook: expect.stringMatching(/^{{resolve:secretsmanager:hook/) },
    },
  ]);
});

test('wrong props are refused by name', () => {
  expect(() => stackWith(() => ({ concurrency: 1 }))).toThrow(/concurrency must be/);
  expect(() => stackWith(() => ({ allowRanges: ['10.0.0.1'] }))).toThrow(/allowRanges/);
  expect(() => stackWith(() => ({ crawler: `${dirname(scratch())}/absent.ts` }))).toThrow(/no crawler module/);
  expect(() => stackWith(() => ({ crawler: scratchFile('shop.ts', 'export const shop = {};') }))).toThrow(/default/);
});
