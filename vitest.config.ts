import { defineConfig } from 'vitest/config';

/** Suites that need more than Node and npm, or more than seconds. Each has a folder and an npm script. */
const SLOW_SUITES = ['browser', 'deployed', 'chaos', 'install', 'localstack'];

// No test may reach a real AWS account, whatever the machine is logged in to.
const env = {
  AWS_ACCESS_KEY_ID: 'test',
  AWS_SECRET_ACCESS_KEY: 'test',
  AWS_REGION: 'us-east-1',
  AWS_ENDPOINT_URL: 'http://127.0.0.1:9',
  AWS_EC2_METADATA_DISABLED: 'true',
  AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED: 'true',
  CDK_DISABLE_CLI_TELEMETRY: 'true',
};

export default defineConfig({
  test: {
    maxWorkers: 3,
    projects: [
      {
        test: {
          name: 'unit',
          include: ['test/**/*.test.ts'],
          exclude: SLOW_SUITES.map((name) => `test/${name}/**`),
          // CDK's own check of a template takes seconds to load. The construct's test turns it back on.
          env: { ...env, CDK_VALIDATION: 'false' },
          // Files share the modules that a worker has loaded, so a test has to undo what it changes.
          isolate: false,
          maxConcurrency: 2,
          testTimeout: 120_000,
          hookTimeout: 60_000,
        },
      },
      ...SLOW_SUITES.map((name) => ({
        test: { name, include: [`test/${name}/**/*.test.ts`], env, testTimeout: 600_000, hookTimeout: 600_000 },
      })),
    ],
  },
});
