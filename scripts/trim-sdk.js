// The package carries the AWS SDK, so that no later release of a part of it can come to need a newer Node. This keeps
// the SDK's second set of types, which is for TypeScript 3.4, out of the package.
import { existsSync, readFileSync, writeFileSync } from 'node:fs';

const { packages } = JSON.parse(readFileSync('package-lock.json', 'utf8'));
for (const [folder, { inBundle }] of Object.entries(packages)) {
  if (inBundle && existsSync(`${folder}/dist-types/ts3.4`)) writeFileSync(`${folder}/dist-types/.npmignore`, 'ts3.4\n');
}
