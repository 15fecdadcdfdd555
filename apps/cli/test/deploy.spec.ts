import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeEach, expect, it } from 'vitest';
import { chooseShape, writeDeployment } from '../src/deployment/deployment-files.js';
import type { Plan } from '../src/deployment/plan.js';
import { routesOf } from '../src/deployment/routes.js';
import { run } from './cli.js';

const scratch = mkdtempSync(join(tmpdir(), 'rookery-deploy-'));
afterAll(() => rmSync(scratch, { recursive: true }));
let root: string;
beforeEach(() => void (root = mkdtempSync(join(scratch, 'case-'))));

const app = (name: string, publicPaths: string[] = []) => ({ name, agents: [{ name }], publicPaths });
const plan = (apps: string[], shape: Plan['shape'] = 'bundled'): Plan => ({
  name: 'shop',
  version: '1.0.0',
  folder: 'k8s',
  rookery: 'node_modules/rookery',
  apps,
  routes: routesOf(apps.map((name) => app(name))),
  shape,
});

it('keeps what the user edited, and adds a new app', () => {
  writeDeployment(root, plan(['shop']));
  writeFileSync(join(root, 'k8s/apps/shop/kustomization.yaml'), '# Mine');
  expect(writeDeployment(root, plan(['shop']))).toEqual([]);
  expect(writeDeployment(root, plan(['shop', 'till']))).toEqual([
    'k8s/apps/till/kustomization.yaml',
    'k8s/apps/kustomization.yaml',
    'docker-compose.yml',
  ]);
  expect(readFileSync(join(root, 'k8s/apps/shop/kustomization.yaml'), 'utf8')).toBe('# Mine');
});

it("never overwrites the user's own Compose file", () => {
  writeFileSync(join(root, 'docker-compose.yml'), 'services: {}');
  expect(() => writeDeployment(root, plan(['shop']))).toThrow('was not written by this command');
});

it.each(['bundled', 'external', 'join'] as const)('remembers a deployment of the shape %s', (shape) => {
  writeDeployment(root, plan(['shop'], shape));
  expect(chooseShape(join(root, 'k8s'))).toBe(shape);
  expect(() => chooseShape(join(root, 'k8s'), shape === 'join' ? 'external' : 'join')).toThrow('other options');
});

it.each([
  [[app('shop', ['/'])], 'plain prefix'],
  [[app('shop', ['/orders/:id'])], 'plain prefix'],
  [[app('shop', ['/oauth/token'])], "the network's own"],
  [[app('shop', ['/orders']), app('till', ['/orders'])], 'Both shop and till'],
])('refuses the paths of %j', (apps, problem) => {
  expect(() => routesOf(apps)).toThrow(problem);
});

it("names a project's app that is not built", async () => {
  writeFileSync(join(root, 'package.json'), JSON.stringify({ rookery: { apps: { shop: 'dist/main.js' } } }));
  expect(await run(root, ['serve', 'shop'])).toMatchObject({ code: 1, stderr: expect.stringContaining('not built') });
});
