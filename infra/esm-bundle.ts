import type { BuildOptions } from 'esbuild';

/** esbuild's options for a bundle of ES modules for Node. The banner serves the CommonJS packages inside it. */
export const ESM_BUNDLE = {
  bundle: true,
  format: 'esm',
  platform: 'node',
  target: 'node20',
  mainFields: ['module', 'main'],
  banner: {
    js: "import{createRequire as bannerRequire}from'node:module';const require=bannerRequire(import.meta.url);",
  },
} satisfies BuildOptions;
