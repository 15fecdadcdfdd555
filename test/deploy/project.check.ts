import { randomBytes, randomUUID } from 'node:crypto';
import { appendFileSync, cpSync, existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse as parseEnv } from 'dotenv';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { eventually } from '#testing';
import { ApiServer } from './api-server.js';
import { createAuthority } from './authority.js';
import { choosePublicUrl, ROOKERY } from './checkout.js';
import { Cluster } from './cluster.js';
import { Host, PATH } from './host.js';
import { type Image, replayDockerfile } from './image.js';
import { Manifests } from './manifests.js';
import { startPrometheus } from './prometheus.js';
import { startTraefik } from './traefik.js';

// A user's path, outside the checkout: from the tarball to a network of one app with two agents.

const SAMPLES = new RegExp(`\\b(${[...readdirSync('apps/agents'), 'create_content'].join('|')})\\b`);
const host = new Host();
const cwd = join(host.folder, 'shop');
/** This machine's own environment says where npm's registry is. */
const forNpm = { ...process.env, PATH, NODE_ENV: '', npm_config_prefer_offline: 'true', npm_config_audit: 'false' };
let api: ApiServer;
let image: Image;
let cluster: Cluster;
let manifests: Manifests;
let url: string;
let operator: Record<string, string>;
let headers: Record<string, string>;

const rookery = async (...args: string[]) =>
  (await host.run(['node_modules/.bin/rookery', ...args], { cwd, env: operator })).stdout.trim();
const read = (path: string) => readFileSync(join(cwd, path), 'utf8');
const edit = (path: string, from: RegExp, to: string) => writeFileSync(join(cwd, path), read(path).replace(from, to));
const post = (path: string, body: object) =>
  fetch(url + path, {
    method: 'POST',
    headers: { ...headers, 'content-type': 'application/json' },
    body: JSON.stringify(body),
  });
const messageFor = (skill: string) => ({
  messageId: randomUUID(),
  role: 'ROLE_USER',
  parts: [{ text: 'Go' }],
  metadata: { skill },
});

async function createProject(): Promise<void> {
  await host.run([...ROOKERY, 'new', 'shop'], { env: forNpm });
  cpSync('test/deploy/shop/main.ts', join(cwd, 'src/main.ts'));
  // It spares npm the choice of versions, which .ci/checks/10-package has it make.
  cpSync('package-lock.json', join(cwd, 'package-lock.json'));
  await host.run(['sh', '-c', 'npm install --ignore-scripts && npm run build'], { cwd, env: forNpm });
}

beforeAll(async () => {
  [api] = await Promise.all([ApiServer.start(host), createProject()]);
  const authority = await createAuthority(host);
  await rookery('deploy', 'init');
  url = await choosePublicUrl(cwd);
  const database = `postgres://rookery:secret@postgres:5432/rookery?sslmode=verify-full&sslrootcert=${authority.file}`;
  await rookery('secrets', '--database-url', database);
  await api.apply(join(cwd, 'k8s'));

  manifests = await Manifests.render(host, join(cwd, 'k8s'));
  cluster = new Cluster(host, manifests, await api.serviceAddresses());
  await cluster.startTraceSink();
  const tls = await authority.certifyPostgres(cluster.pod('postgres').address);
  [image] = await Promise.all([replayDockerfile(host, cwd), cluster.startPostgres(tls)]);
  await Promise.all(['orchestrator', 'shop'].map((name) => cluster.startApp(cluster.pod(name), image)));
  await startTraefik(host, api, url);

  operator = { ...parseEnv(read('k8s/secrets/operator.env')), ROOKERY_URL: url };
  headers = { authorization: `Bearer ${await rookery('token')}`, 'a2a-version': '1.0' };
  await eventually(async () => {
    const { items } = await (await fetch(`${url}/api/v1/agents`, { headers })).json();
    return items.filter(({ health }: { health: string }) => health === 'healthy').length === 3;
  });
});
afterAll(() => host.close());

it("deploys the project's apps, and nothing with a sample's name", async () => {
  const kinds = 'deployments,statefulsets,services,ingresses,secrets,configmaps,hpa,pdb,networkpolicies';
  const { stdout: names } = await api.kubectl('get', kinds, '--output=name');
  expect(names.match(/(?<=deployment.apps\/).*/g)).toEqual(['orchestrator', 'shop']);
  const offered = ['api/v1/agents', 'api/v1/workflows', 'agents/orchestrator/.well-known/agent-card.json'].map(
    async (path) => (await fetch(`${url}/${path}`, { headers })).text(),
  );
  const written = ['docker-compose.yml', 'k8s/apps/kustomization.yaml', 'k8s/secrets/apps/orchestrator.env'].map(read);
  for (const text of [names, ...written, ...(await Promise.all(offered))]) expect(text).not.toMatch(SAMPLES);
});

it('has an image with nothing of the samples, the build or embedded PostgreSQL', async () => {
  const { optionalDependencies } = JSON.parse(readFileSync('package.json', 'utf8'));
  const unwanted = [
    ...Object.keys(optionalDependencies),
    'preact',
    'markdown-it',
    'esbuild',
    'vitest',
    'typescript',
    ...['dist/apps/agents', 'dist/libs/samples', 'apps/agents', 'docs'].map((path) => `rookery/${path}`),
  ];
  expect(unwanted.filter((name) => existsSync(join(image.root, 'node_modules', name)))).toEqual([]);
  const { stdout } = await host.run(['du', '-sm', '--apparent-size', image.root]);
  console.log(`The project's image adds ${parseInt(stdout)} MiB to Node's.`);
});

it('answers through Traefik, and `doctor` finds the agents of the project', async () => {
  expect(await rookery('ask', 'Take my order')).toContain('Ordered');
  expect(await rookery('doctor')).toMatch(/project +ok +shop, courier/);
  expect((await fetch(`${url}/console/console.js`)).status).toBe(200);
});

it("carries the second agent's stream while it is open, and its callback", async () => {
  const response = await post('/agents/courier/message:stream', { message: messageFor('deliver') });
  let events = '';
  let receipt: string | undefined;
  for await (const chunk of response.body!.pipeThrough(new TextDecoderStream())) {
    events += chunk;
    if (receipt || !(receipt = /"http[^"]+(\/agents\/courier\/callbacks\/[^"]+)"/.exec(events)?.[1])) continue;
    const signed = { method: 'POST', headers: { 'content-type': 'application/json' }, body: '"Ada"' };
    expect((await fetch(url + receipt, signed)).status).toBe(202);
  }
  expect(events).toContain('Signed by Ada');
});

it('publishes the routes that the app asks for, and no others', async () => {
  expect(await (await fetch(`${url}/hours`)).text()).toBe('Nine to five');
  expect((await fetch(`${url}/staff`)).status).toBe(404);
});

it('carries an upload that is larger than a request may be', async () => {
  const body = randomBytes(20 * 2 ** 20);
  const type = { 'content-type': 'application/octet-stream' };
  const uploaded = await fetch(`${url}/api/v1/files`, { method: 'POST', headers: { ...headers, ...type }, body });
  const downloaded = await fetch((await uploaded.json()).url, { headers });
  expect(body.equals(Buffer.from(await downloaded.arrayBuffer()))).toBe(true);
});

it("connects the apps and Grafana's role over TLS, with the mounted authority", async () => {
  const env = cluster.environmentOf(cluster.pod('grafana'));
  const tls = `sslmode=${env.MONITOR_DATABASE_SSLMODE}&sslrootcert=${env.MONITOR_DATABASE_SSLROOTCERT}`;
  expect(tls).toContain('verify-full');
  const monitor = `postgres://rookery_monitor:${env.MONITOR_DATABASE_PASSWORD}@${env.MONITOR_DATABASE_HOST}/rookery?${tls}`;
  const select = async (database: string, sql: string) => (await host.run(['psql', database, '-Atc', sql])).stdout;
  expect(await select(monitor, 'TABLE rookery.task_overview')).toContain('courier');
  const sessions = "SELECT DISTINCT ssl FROM pg_stat_ssl JOIN pg_stat_activity USING (pid) WHERE usename = 'rookery'";
  expect(await select(cluster.environmentOf(cluster.pod('shop')).DATABASE_URL!, sessions)).toBe('t\n');
});

it("gives KEDA a query that counts the app's queued tasks on a real Prometheus", async () => {
  edit('k8s/kustomization.yaml', /# (- \S+\/(keda|production|private-issuer))/g, '$1');
  edit('k8s/kustomization.yaml', /( +- )PUBLIC_URL.*\n/, '$&$1ISSUER_CIDR=10.1.2.0/24\n');
  const scaled = await Manifests.render(host, join(cwd, 'k8s'));
  expect(scaled.all('HorizontalPodAutoscaler')).toEqual([]);
  expect(JSON.stringify(scaled.get('NetworkPolicy', 'private-issuer'))).toContain('10.1.2.0/24');
  const { spec } = scaled.get('ScaledObject', 'shop');
  expect(spec).toMatchObject({ scaleTargetRef: { name: 'shop' }, minReplicaCount: 2, maxReplicaCount: 3 });

  for (let sent = 0; sent < 4; sent++) {
    await post('/agents/courier/message:send', {
      message: messageFor('drive'),
      configuration: { returnImmediately: true },
    });
  }
  const query = await startPrometheus(host, api, manifests, cluster);
  const idle = scaled.get('ScaledObject', 'orchestrator').spec.triggers[0].metadata.query;
  await expect
    .poll(() => query(`(${spec.triggers[0].metadata.query}) == 3 and (${idle}) == 0`), { timeout: 60_000 })
    .toHaveLength(1);
});

it('has a Compose file for the same apps', async () => {
  const { stdout, stderr } = await host.run(['docker-compose', 'config', '--format=json'], { cwd });
  expect(stderr).toBe('');
  const services = Object.entries<{ image: string; volumes?: { type: string; source: string }[] }>(
    JSON.parse(stdout).services,
  );
  expect(services.filter(([, { image }]) => image === 'shop').map(([name]) => name)).toEqual(['orchestrator', 'shop']);
  expect(JSON.parse(stdout).services.grafana.environment.MONITOR_DATABASE_SSLROOTCERT).toContain('ca.crt');
  const mounts = services.flatMap(([, { volumes = [] }]) => volumes);
  expect(mounts.filter(({ type, source }) => type === 'bind' && !existsSync(source))).toEqual([]);
});

it('can instead join a network, with an Ingress for its own paths alone', async () => {
  await rookery('deploy', 'init', 'joining', '--join');
  cpSync(join(cwd, 'k8s/secrets/network.env'), join(cwd, 'joining/secrets/network.env'));
  appendFileSync(join(cwd, 'joining/secrets/apps/shop.env'), 'AUTH_APP_KEY=its-own\n');
  const applied = await api.kubectl('apply', '--validate=strict', '--dry-run=server', '-k', join(cwd, 'joining'));
  expect(applied.stderr).toBe('');

  const joining = await Manifests.render(host, join(cwd, 'joining'));
  expect(joining.all('Deployment').map(({ metadata }) => metadata.name)).toEqual(['shop']);
  expect(joining.environmentOf(joining.get('Deployment', 'shop').spec.template, '').AUTH_APP_KEY).toBe('its-own');
  const [{ http }] = joining.get('Ingress', 'shop-apps').spec.rules;
  expect(http.paths.map(({ path }) => path)).toEqual(['/agents/shop', '/agents/courier', '/hours']);
});
