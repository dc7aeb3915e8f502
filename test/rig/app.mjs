// The CDK app of the tests. Its arguments are the stack's name, and the construct's props as JSON.
import { App, Duration, Stack } from 'aws-cdk-lib';
import { Schedule } from 'aws-cdk-lib/aws-events';
import { Secret } from 'aws-cdk-lib/aws-secretsmanager';
import { Crawler } from 'ripplecrawl/cdk';

const [stackName, props] = process.argv.slice(2);
const app = new App();
const stack = new Stack(app, stackName);
// A secret is given by its name.
const withSecrets = (key, value) => (key.endsWith('Secret') ? Secret.fromSecretNameV2(stack, key, value) : value);
const { schedules = {}, retentionDays, ...rest } = JSON.parse(props, withSecrets);
const crawler = new Crawler(stack, 'Crawler', { ...rest, retention: retentionDays && Duration.days(retentionDays) });
for (const [id, schedule] of Object.entries(schedules)) {
  crawler.addSchedule(id, { ...schedule, schedule: Schedule.rate(Duration.days(1)) });
}
app.synth();
