// A CDK app that crawls a site every night, and leaves what has changed in S3.
//   SITE=https://example.com/ npx cdk deploy --app 'npx tsx examples/nightly.ts'
import { App, Duration, Stack } from 'aws-cdk-lib';
import { Schedule } from 'aws-cdk-lib/aws-events';
import { SnsTopic } from 'aws-cdk-lib/aws-events-targets';
import { Topic } from 'aws-cdk-lib/aws-sns';
import { Crawler } from 'ripplecrawl/cdk';

// A stack refuses non-public addresses. To try it on the emulators with a local site, set ALLOW_RANGES=127.0.0.0/8.
const { SITE = 'https://shop.example/', ALLOW_RANGES } = process.env;

const stack = new Stack(new App(), 'Nightly');
const news = new Topic(stack, 'News');
const crawler = new Crawler(stack, 'Crawler', {
  retention: Duration.days(14),
  alarmTopic: news,
  allowRanges: ALLOW_RANGES?.split(','),
});

crawler.addSchedule('Shop', {
  schedule: Schedule.cron({ hour: '3', minute: '0' }),
  seeds: [SITE],
  exports: [{ name: 'changes', change: ['added', 'changed', 'removed'], with: ['markdown'] }],
});
crawler.onCrawlEnded('Ended', { target: new SnsTopic(news) });
