import { execFile } from 'node:child_process';
import { mkdir, readFile, rm, writeFile } from 'node:fs/promises';
import { resolve } from 'node:path';
import { promisify } from 'node:util';
import { startNetwork } from 'rookery/testing';
import { afterAll, beforeAll, expect, it } from 'vitest';
import orchestrator from '../apps/orchestrator/src/main.js';

// Inside the package, so that `rookery` resolves as it does for the agents here.
const folder = resolve('test/.samples');
let network;

beforeAll(async () => {
  const pages = await Promise.all(['README.md', 'docs/agents.md'].map((page) => readFile(page, 'utf8')));
  const samples = pages.flatMap((page) => [...page.matchAll(/^```ts\n(.*?)^```/gms)].map(([, code]) => code));
  const files = samples.map((_, n) => `${folder}/sample-${n}.ts`);
  await mkdir(folder, { recursive: true });
  await writeFile(`${folder}/tsconfig.json`, JSON.stringify({ extends: '../../tsconfig.json', include: ['*.ts'] }));
  await Promise.all(files.map((file, n) => writeFile(file, samples[n])));
  const apps = await Promise.all(files.map(async (file) => (await import(file)).default));
  network = await startNetwork({ apps: [orchestrator, ...apps] });
});
afterAll(async () => {
  await network?.close();
  await rm(folder, { recursive: true });
});

it('has samples that pass the type checker', async () => {
  const check = promisify(execFile)('npx', ['oxlint', '--type-aware', '--type-check', folder]);
  expect((await check.catch((error) => error)).stdout).toMatch(/Found 0 warnings and 0 errors/);
});

it('has samples that do what the pages say', async () => {
  expect((await network.ask('Shout good morning')).answer).toBe('SHOUT GOOD MORNING!');
  expect((await network.send('counter', 'one two three')).data).toEqual({ words: 3 });
  expect((await network.send('editor-in-chief', 'one two three')).text).toBe('Short enough');
  const { taskId, statusText } = await network.send('shop', 'my order');
  expect(statusText).toBe('Refund 40?');
  expect((await network.send('shop', 'yes', { taskId })).text).toBe('Refunded 40');
});
