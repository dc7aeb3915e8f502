import { Duration } from 'aws-cdk-lib';
import { Rule } from 'aws-cdk-lib/aws-events';
import { LambdaFunction } from 'aws-cdk-lib/aws-events-targets';
import { Grant, type IGrantable, Policy, PolicyStatement } from 'aws-cdk-lib/aws-iam';
import type { IFunction } from 'aws-cdk-lib/aws-lambda';
import * as sfn from 'aws-cdk-lib/aws-stepfunctions';
import { LambdaInvoke } from 'aws-cdk-lib/aws-stepfunctions-tasks';
import { Construct } from 'constructs';
import { type Loop, type LoopStep, SHORT_WAIT_SECONDS } from '../src/aws/config.js';

/** Every step can be run twice, so any error is worth a retry, a throttled call above all. This lasts 17 minutes. */
const RETRY: sfn.RetryProps = {
  errors: [sfn.Errors.ALL],
  interval: Duration.seconds(2),
  backoffRate: 2,
  maxAttempts: 9,
};

const nextIs = (next: Loop['next']): sfn.Condition => sfn.Condition.stringEquals('$.next', String(next));

function payloadOf(step: LoopStep['step'], more: Partial<LoopStep> = {}): sfn.TaskInput {
  const { entirePayload, stateMachineId } = sfn.JsonPath;
  return sfn.TaskInput.fromObject({ step, loop: entirePayload, stateMachine: stateMachineId, ...more });
}

/** The state machine that hands out a crawl's turns and advances its depth. It also writes exports and deletes crawls. */
export class DepthLoop extends Construct {
  readonly stateMachine: sfn.StateMachine;
  readonly #failure: sfn.IChainable;

  constructor(
    scope: Construct,
    id: string,
    private readonly advancer: IFunction,
  ) {
    super(scope, id);
    this.#failure = this.#task('Record the failure', 'fail').next(new sfn.Fail(this, 'The depth loop failed'));
    const end = this.#task('Announce the end', 'announce').next(new sfn.Succeed(this, 'The run is over'));
    const exports = this.#exports(end);
    const start = new sfn.Choice(this, 'Crawl, export or delete?')
      .when(sfn.Condition.isPresent('$.run'), this.#crawl(exports, end))
      .when(sfn.Condition.isPresent('$.exportJob'), exports)
      .otherwise(this.#delete());
    this.stateMachine = new sfn.StateMachine(this, 'Default', {
      definitionBody: sfn.DefinitionBody.fromChainable(start),
    });

    // In the role's default policy this would be a cycle: the function waits for that, and the machine for the function.
    const resources = [this.stateMachine.stateMachineArn];
    new Policy(this, 'HandOver', {
      roles: advancer.role && [advancer.role],
      statements: [new PolicyStatement({ actions: ['states:StartExecution'], resources })],
    });

    // An execution that is aborted runs no state of its own.
    new Rule(this, 'ExecutionLost', {
      eventPattern: {
        source: ['aws.states'],
        detailType: ['Step Functions Execution Status Change'],
        detail: { status: ['FAILED', 'TIMED_OUT', 'ABORTED'], stateMachineArn: resources },
      },
      targets: [new LambdaFunction(advancer)],
    });
  }

  /** The token is what allows it, and IAM knows no resource for this action. */
  grantWake(grantee: IGrantable): void {
    Grant.addToPrincipal({ grantee, actions: ['states:SendTaskSuccess'], resourceArns: ['*'] });
  }

  #crawl(exports: sfn.IChainable, end: sfn.IChainable): sfn.IChainable {
    const tick = this.#guarded('Hand out turns', 'tick');
    const wait = this.#wait('Let the fetchers work').next(tick);
    const handOver = this.#guarded('Hand over to a new execution', 'handOver').next(
      new sfn.Succeed(this, 'Handed over'),
    );
    const sleep = new LambdaInvoke(this, 'Sleep until woken', {
      lambdaFunction: this.advancer,
      integrationPattern: sfn.IntegrationPattern.WAIT_FOR_TASK_TOKEN,
      payload: payloadOf('sleep', { taskToken: sfn.JsonPath.taskToken }),
      taskTimeout: sfn.Timeout.at('$.waitSeconds'),
      resultPath: sfn.JsonPath.DISCARD,
      retryOnServiceExceptions: false,
    })
      .addCatch(tick, { errors: [sfn.Errors.TIMEOUT], resultPath: sfn.JsonPath.DISCARD })
      .addCatch(wait, { resultPath: sfn.JsonPath.DISCARD });
    const isLong = sfn.Condition.numberGreaterThan('$.waitSeconds', SHORT_WAIT_SECONDS);
    return tick.next(
      new sfn.Choice(this, 'How does the level stand?')
        .when(nextIs('level'), this.#wait('Open the next level').next(tick))
        .when(nextIs('handOver'), handOver)
        .when(nextIs('export'), exports)
        .when(nextIs('end'), end)
        .when(isLong, sleep.next(tick))
        .otherwise(wait),
    );
  }

  #exports(end: sfn.IChainable): sfn.IChainable {
    const write = this.#guarded('Write exports', 'export');
    return write.next(new sfn.Choice(this, 'Are parts left?').when(nextIs('export'), write).otherwise(end));
  }

  #delete(): sfn.IChainable {
    const remove = this.#task('Delete rows and objects', 'delete');
    return remove.next(
      new sfn.Choice(this, 'Is anything left?')
        .when(nextIs('wait'), this.#wait('Pause before the rest').next(remove))
        .otherwise(new sfn.Succeed(this, 'Deleted')),
    );
  }

  #guarded(name: string, step: LoopStep['step']): sfn.TaskStateBase {
    return this.#task(name, step).addCatch(this.#failure, { resultPath: '$.fault' });
  }

  #task(name: string, step: LoopStep['step']): sfn.TaskStateBase {
    return new LambdaInvoke(this, name, {
      lambdaFunction: this.advancer,
      payload: payloadOf(step),
      payloadResponseOnly: true,
      retryOnServiceExceptions: false,
    }).addRetry(RETRY);
  }

  #wait(name: string): sfn.Wait {
    return new sfn.Wait(this, name, { time: sfn.WaitTime.secondsPath('$.waitSeconds') });
  }
}
