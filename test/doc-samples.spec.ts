import { execFile } from 'node:child_process';
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { delimiter, dirname, join, resolve } from 'node:path';
import { promisify } from 'node:util';
import { createTestDatabase, freePorts, startNetwork, startScriptedModel } from 'rookery/testing';
import { afterAll, beforeAll, describe, expect, it, onTestFinished, vi } from 'vitest';
import { generateNetworkSecrets, issueToken } from '#auth';
import calculator from '../apps/agents/calculator/src/main.js';
import cosine from '../apps/agents/cosine/src/main.js';
import echo from '../apps/agents/echo/src/main.js';
import sine from '../apps/agents/sine/src/main.js';
import weather from '../apps/agents/weather/src/main.js';
import orchestrator from '../apps/orchestrator/src/main.js';

const PAGES = [
  'README.md',
  'CONTRIBUTING.md',
  ...readdirSync('docs').flatMap((file) => (file.endsWith('.md') ? `docs/${file}` : [])),
];

/** Made by `rookery secrets`, and never committed. */
const GENERATED = 'k8s/secrets';

function samplesIn(page: string, language: string): string[] {
  const fenced = new RegExp(`^\`\`\`${language}\n(.*?)^\`\`\``, 'gms');
  return Array.from(readFileSync(page, 'utf8').matchAll(fenced), ([, code = '']) => code);
}

// Inside the package, so that `rookery` resolves as it does for the agents here.
const folder = resolve('test/.samples');
rmSync(folder, { recursive: true, force: true });
mkdirSync(folder);
writeFileSync(`${folder}/tsconfig.json`, JSON.stringify({ extends: '../../tsconfig.json', include: ['**/*.ts'] }));
const wikiServer = `#!/bin/sh\nexec "${process.execPath}" "${resolve('libs/model/test/wiki-server.js')}"\n`;
writeFileSync(`${folder}/wiki-mcp`, wikiServer, { mode: 0o755 });

// Each TypeScript sample is a whole module. Its first line may name its file.
const modules = PAGES.flatMap((page) => samplesIn(page, 'ts')).map((code, n) => {
  const file = join(folder, /^\/\/ (\S+\.ts)\n/.exec(code)?.[1] ?? `sample-${n}.ts`);
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, code);
  return { file, isApp: code.includes('export default defineApp') };
});

let network;
let model;

beforeAll(async () => {
  vi.stubEnv('PATH', `${folder}${delimiter}${process.env.PATH}`);
  model = await startScriptedModel();
  const apps = await Promise.all(
    modules.filter(({ isApp }) => isApp).map(async ({ file }) => (await import(file)).default),
  );
  network = await startNetwork({
    apps: [orchestrator, calculator, cosine, echo, sine, weather, ...apps],
    appEnv: { critic: model.env, guide: model.env },
  });
});
afterAll(async () => {
  await Promise.all([network?.close(), model?.close()]);
  vi.unstubAllEnvs();
  rmSync(folder, { recursive: true });
});

it('has samples that pass the type checker', async () => {
  const check = promisify(execFile)('npx', ['oxlint', '--type-aware', '--type-check', folder]);
  expect((await check.catch((error) => error)).stdout).toMatch(/Found 0 warnings and 0 errors/);
});

it('has agents that do what the pages say', async () => {
  expect((await network.ask('Shout good morning')).answer).toBe('SHOUT GOOD MORNING!');
  expect((await network.send('counter', 'one two three')).data).toEqual({ words: 3 });
  expect((await network.send('editor-in-chief', 'one two three')).text).toBe('Short enough');
  const { taskId, statusText } = await network.send('shop', 'my order');
  expect(statusText).toBe('Refund 40?');
  expect((await network.send('shop', 'yes', { taskId })).text).toBe('Refunded 40');
});

it('has agents that use a model and tools, and go on while the model is down', async () => {
  const review = (skill: string) => network.send('critic', 'A fine shop', { skill });
  expect((await review('judge_review')).text).toBe('I cannot tell without a model.');
  expect((await network.send('guide', 'Where do rooks nest?')).text).toBe('Rooks nest in colonies.');

  model.chat = ({ fields }) => (fields.length > 0 ? { json: { positive: true } } : 'Thank you kindly.');
  expect((await review('judge_review')).data).toEqual({ positive: true });
  expect((await review('answer_review')).text).toBe('Thank you kindly.');

  const calls = [
    { name: 'get_weather', arguments: { request: 'The weather in Wuhan tomorrow' } },
    { name: 'wiki_search', arguments: { query: 'rooks' } },
  ];
  model.chat = ({ toolResults }) => (toolResults.length > 0 ? toolResults.join('\n') : { calls });
  expect((await network.send('guide', 'Shall I watch birds?')).text).toMatch(/°C[^]*Rooks nest/);
});

describe("the models page's own test", async () => {
  await import(`${folder}/guide.spec.ts`);
});

describe("the tutorial's own test", async () => {
  await import(`${folder}/test/bookshop.spec.ts`);
});

it('holds the conversation that the tutorial shows', async () => {
  const [transcript = ''] = samplesIn('docs/tutorial.md', 'text');
  const exchanges = [...transcript.matchAll(/^> (.*)\n(.*)/gm)];
  expect(exchanges).toHaveLength(3);
  let run;
  for (const [, request, answer] of exchanges) {
    const taskId = run?.state === 'input-required' ? run.taskId : undefined;
    run = await network.ask(request, { taskId, contextId: run?.contextId });
    expect(run.answer).toBe(answer);
  }
});

it('has an existing application that serves its agent, with nothing but settings', async () => {
  const [database, [port], secrets] = [await createTestDatabase(), await freePorts(), generateNetworkSecrets()];
  onTestFinished(database.drop);
  const env = { DATABASE_URL: database.url, PORT: String(port), AUTH_ROOT_KEY: secrets.rootKey };
  for (const [name, value] of Object.entries(env)) vi.stubEnv(name, value);
  const { app } = await import(`${folder}/shop.ts`);
  onTestFinished(() => app.close());

  const caller = { url: `http://127.0.0.1:${port}`, token: await issueToken(secrets, {}) };
  expect((await network.send('opening-hours', 'When?', caller)).text).toBe('From nine to five');
  expect((await network.json('/docs-json', caller)).tags).toMatchObject([{ name: 'opening-hours' }]);
});

it('has workflows that run', async () => {
  const run = async (body: string | undefined, input: object) => {
    const headers = { authorization: `Bearer ${await network.token()}`, 'content-type': 'application/yaml' };
    expect((await fetch(`${network.url}/api/v1/workflows/sample`, { method: 'PUT', headers, body })).ok).toBe(true);
    return network.json('/api/v1/workflows/sample/runs', { body: { input } });
  };
  const [identity, rain] = samplesIn('docs/workflows.md', 'yaml');
  expect((await run(identity, { angle: 0.5 })).output).toBeCloseTo(1, 12);

  const { state, steps } = await run(rain, { cities: ['Beijing', 'Guangzhou', 'Chengdu', 'Atlantis'] });
  const rains = steps.some(({ data }) => data?.condition === 'rainy');
  expect([state, steps.at(-1).state]).toEqual(['completed', rains ? 'completed' : 'skipped']);
});

it("shows an app's Kubernetes definition as it is", () => {
  const [sample] = samplesIn('docs/operations.md', 'yaml');
  expect(sample?.replace('NAME', 'sine')).toBe(readFileSync('k8s/apps/sine/kustomization.yaml', 'utf8'));
});

it.each(PAGES)('%s links only to files and headings that exist', (page) => {
  const anchorsOf = (file: string) =>
    Array.from(readFileSync(file, 'utf8').matchAll(/^#+ (.*)/gm), ([, heading = '']) =>
      heading
        .toLowerCase()
        .replace(/[^\w -]/g, '')
        .replaceAll(' ', '-'),
    );
  const links = readFileSync(page, 'utf8').matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]*))?\)/g);
  const broken = [...links].filter(([, path, anchor]) => {
    const target = path ? join(dirname(page), path) : page;
    return !existsSync(target) || (anchor !== undefined && !anchorsOf(target).includes(anchor));
  });
  expect(broken.map(([link]) => link)).toEqual([]);
});

it.each(PAGES)('%s names only paths that exist', (page) => {
  // A path with a wildcard, or with a placeholder such as NAME, is checked as far as the folder that holds it.
  const paths = readFileSync(page, 'utf8').matchAll(
    /(?<=`)(?:apps|libs|test|bench|docs|k8s|monitoring|scripts|examples|\.ci)\/[^`\s]*/g,
  );
  const missing = [...paths]
    .flat()
    .filter((path) => !path.startsWith(GENERATED))
    .filter((path) => !existsSync(path.replace(/[^/]*(\*|[A-Z]{3}).*/, '')));
  expect(missing).toEqual([]);
});
