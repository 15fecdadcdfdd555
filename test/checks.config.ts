import { defineConfig } from 'vitest/config';
import { base, globalSetup } from '../vitest.config.js';

/** Tests that need more than Node. A script in .ci/checks installs that, and names the file. */
export default defineConfig({
  ...base,
  test: { ...base.test, globalSetup, include: ['{apps,test}/**/*.check.ts'], expect: { poll: { timeout: 20_000 } } },
});
