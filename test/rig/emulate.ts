// `npm run emulate -- APP` runs a CDK app's stack on the emulators, so that it can be tried with no AWS account.
import { createInterface } from 'node:readline';
import { messageOf } from '../../src/model/errors.js';
import { credentialsOf } from './account.js';
import { synthesizeApp } from './cdk.js';
import { runOnEmulators } from './emulated-stack.js';
import { StackTime } from './time.js';

const [app = 'dist/infra/app.js'] = process.argv.slice(2);
const synthesis = synthesizeApp(['--import', import.meta.resolve('tsx'), app], { env: process.env });
const stack = await runOnEmulators(synthesis, new StackTime());

stack.layers.push((call, next) => {
  if (call.action === 'PutEvents') console.log(`The end event: ${call.input.Entries[0].Detail}`);
  return next(call);
});

const variables = Object.entries(credentialsOf('test', stack.endpoint)).map(([name, value]) => `${name}=${value}`);
console.log(`The stack ${stack.template.stackName} runs until Ctrl-C, and keeps nothing. In another terminal:
  export ${variables.join(' ')}
  ripplecrawl list --api ${stack.apiUrl}
No schedule fires by itself. Type a schedule's id here to fire it.`);

for await (const id of createInterface({ input: process.stdin, output: process.stdout })) {
  if (id.trim()) console.log(await stack.fire(id.trim()).catch(messageOf));
}
await stack.close();
process.exit();
