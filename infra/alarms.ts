import { Annotations, Duration, Stack } from 'aws-cdk-lib';
import { Alarm, type IMetric, Metric, TreatMissingData } from 'aws-cdk-lib/aws-cloudwatch';
import { SnsAction } from 'aws-cdk-lib/aws-cloudwatch-actions';
import { PolicyStatement, ServicePrincipal } from 'aws-cdk-lib/aws-iam';
import type { IFunction } from 'aws-cdk-lib/aws-lambda';
import type { ITopic } from 'aws-cdk-lib/aws-sns';
import type { IQueue } from 'aws-cdk-lib/aws-sqs';
import type { IStateMachine } from 'aws-cdk-lib/aws-stepfunctions';
import type { Construct } from 'constructs';
import { METRICS, type MetricName } from '../src/aws/config.js';

/** Twice as long as a crawl waits for a host by default. */
const STALL = Duration.minutes(30);

export function ownMetric(name: string, metricName: MetricName): Metric {
  return new Metric({
    namespace: METRICS.namespace,
    metricName,
    dimensionsMap: { [METRICS.dimension]: name },
    statistic: metricName === 'SecondsWithoutProgress' ? 'Maximum' : 'Sum',
  });
}

/** The construct's alarms, each of which goes off on one bad reading. */
export class Alarms {
  readonly all: Alarm[] = [];

  constructor(
    private readonly scope: Construct,
    private readonly topic?: ITopic,
  ) {
    if (topic) admitCloudWatch(scope, topic);
  }

  watchCrawls(name: string, deadLetters: IQueue, stateMachine: IStateMachine): void {
    const letters = deadLetters.metricApproximateNumberOfMessagesVisible();
    const stall = ownMetric(name, 'SecondsWithoutProgress');
    this.#add('DeadLettersAlarm', letters, 1, "A turn failed again and again. The fetcher's log has the cause.");
    this.#add(
      'FailedExecutionsAlarm',
      stateMachine.metricFailed(),
      1,
      "A depth loop or an export failed. The advancer's log has the cause.",
    );
    this.#add('NoProgressAlarm', stall, STALL.toSeconds(), 'A running crawl has stored nothing for half an hour.');
  }

  /** A fault in an API call is an answer, so only schedules, the retention and timeouts count as the starter's errors. */
  watchSchedules(starter: IFunction): void {
    this.#add(
      'ScheduleAlarm',
      starter.metricErrors(),
      1,
      "A schedule could not start its crawl. The starter's log has the cause.",
    );
  }

  #add(id: string, metric: IMetric, threshold: number, alarmDescription: string): void {
    const treatMissingData = TreatMissingData.NOT_BREACHING;
    const alarm = new Alarm(this.scope, id, {
      metric,
      threshold,
      alarmDescription,
      evaluationPeriods: 1,
      treatMissingData,
    });
    if (this.topic) alarm.addAlarmAction(new SnsAction(this.topic));
    this.all.push(alarm);
  }
}

/** Only a topic's default policy admits CloudWatch, and `enforceSSL` replaces that. No key admits it by default. */
function admitCloudWatch(scope: Construct, topic: ITopic): void {
  const principals = [new ServicePrincipal('cloudwatch.amazonaws.com')];
  const conditions = { StringEquals: { 'aws:SourceAccount': Stack.of(scope).account } };
  topic.addToResourcePolicy(
    new PolicyStatement({ principals, actions: ['sns:Publish'], resources: [topic.topicArn], conditions }),
  );
  const useKey = new PolicyStatement({
    principals,
    actions: ['kms:Decrypt', 'kms:GenerateDataKey*'],
    resources: ['*'],
  });
  if (topic.masterKey && !topic.masterKey.addToResourcePolicy(useKey).statementAdded) {
    Annotations.of(scope).addWarningV2(
      'ripplecrawl:alarmTopicKey',
      "The alarms are silent unless the policy of the alarmTopic's key allows cloudwatch.amazonaws.com kms:Decrypt and kms:GenerateDataKey*. The key alias/aws/sns cannot.",
    );
  }
}
