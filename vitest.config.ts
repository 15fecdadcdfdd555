import { availableParallelism } from 'node:os';
import { defineConfig } from 'vitest/config';

const resolve = { conditions: ['rookery-source', 'node'] };

export default defineConfig({
  ssr: { resolve },
  // The global set-up is loaded in an environment of its own.
  environments: { __vitest__: { resolve } },
  test: {
    include: ['{apps,libs,bench,monitoring,test}/**/*.spec.ts'],
    globalSetup: 'test/global-setup.ts',
    // Much of a spec's time goes to waiting for a lease or a process, so even two cores keep three busy.
    maxWorkers: Math.max(3, availableParallelism() - 1),
    testTimeout: 60_000,
    hookTimeout: 60_000,
  },
});
