import { defineConfig } from 'vitest/config';
import { base, globalSetup } from '../vitest.config.js';

/** Tests that are slow, or need more than Node. A script in .ci/checks installs what one needs, and names its file. */
export default defineConfig({
  ...base,
  test: { ...base.test, globalSetup, include: ['{apps,test}/**/*.check.ts'], expect: { poll: { timeout: 20_000 } } },
});
