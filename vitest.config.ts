import { availableParallelism } from 'node:os';
import { defineConfig, type ViteUserConfig } from 'vitest/config';

const resolve = { conditions: ['rookery-source', 'node'] };
const FOLDERS = '{apps,libs,bench,monitoring,test}/**';
const ISOLATED = `${FOLDERS}/*.isolated.spec.ts`;

export const base = {
  ssr: { resolve },
  // The global set-up is loaded in an environment of its own.
  environments: { __vitest__: { resolve } },
  test: {
    // Much of a spec's time goes to waiting for a lease or a process, so even two cores keep four busy.
    maxWorkers: Math.max(4, availableParallelism() - 1),
    testTimeout: 60_000,
    hookTimeout: 60_000,
  },
} satisfies ViteUserConfig;

export const globalSetup = 'test/global-setup.ts';

/** Loading the platform takes longer than most specs do, so a worker keeps its modules from one spec to the next. */
const shared = {
  name: 'shared',
  include: [`${FOLDERS}/*.spec.ts`],
  exclude: [ISOLATED, '**/node_modules'],
  isolate: false,
  setupFiles: 'test/restore-globals.ts',
};

export default defineConfig({
  ...base,
  test: {
    ...base.test,
    globalSetup,
    projects: [shared, { name: 'isolated', include: [ISOLATED] }].map((project) => ({
      ...base,
      test: { ...base.test, ...project },
    })),
  },
});
