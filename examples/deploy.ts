// A CDK app that runs the scraper on AWS, for a role that may start crawls and read them.
//   npx cdk deploy --app 'npx tsx examples/deploy.ts'
import { fileURLToPath } from 'node:url';
import { App, Duration, Stack } from 'aws-cdk-lib';
import { AccountRootPrincipal, Role } from 'aws-cdk-lib/aws-iam';
import { Crawler } from 'ripplecrawl/cdk';

const scraper = fileURLToPath(new URL('scraper.ts', import.meta.url));

const stack = new Stack(new App(), 'Shop');
const crawler = new Crawler(stack, 'Crawler', { crawler: scraper, retention: Duration.days(90) });
crawler.grantStart(new Role(stack, 'Analyst', { assumedBy: new AccountRootPrincipal() }));
