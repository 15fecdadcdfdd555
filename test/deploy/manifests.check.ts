import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { parse } from 'yaml';
import { loadSettings } from '#config';
import { layOut } from '../../apps/cli/src/layout.js';
import { copyDeployment, ROOKERY } from './checkout.js';
import { Host } from './host.js';
import { Manifests, selects } from './manifests.js';

const PRODUCTION = 'k8s/overlays/production';
const APPS = layOut(8000)
  .apps.map(({ name }) => name)
  .sort();

const host = new Host();
const cwd = copyDeployment(host, 'checkout');
const read = (path: string) => readFileSync(join(cwd, path), 'utf8');

beforeAll(async () => {
  const database = 'postgres://rookery:secret@db.example.com/rookery?sslmode=verify-full';
  await host.run([...ROOKERY, 'secrets'], { cwd });
  await host.run([...ROOKERY, 'secrets', `${PRODUCTION}/secrets`, '--database-url', database], { cwd });
});
afterAll(() => host.close());

describe.each([
  ['k8s', 'rookery.localhost', ['grafana', 'jaeger', 'postgres', 'prometheus'], APPS],
  [PRODUCTION, 'rookery.example.com', ['grafana', 'jaeger', 'prometheus'], ['orchestrator']],
])('%s', (folder, publicHost, statefulSets, apps) => {
  let manifests: Manifests;
  const templateOf = (app: string) => manifests.get('Deployment', app).spec.template;
  const environmentOf = (app: string) => manifests.environmentOf(templateOf(app), '10.0.0.1');
  beforeAll(async () => {
    manifests = await Manifests.render(host, join(cwd, folder));
  });

  it('has every app, with its own Service, autoscaler, budget, policy and path', () => {
    expect(manifests.all('Deployment').map(({ metadata }) => metadata.name)).toEqual(apps);
    for (const app of apps) {
      const selectors = [
        manifests.get('Service', app).spec.selector,
        manifests.get('PodDisruptionBudget', app).spec.selector.matchLabels,
        manifests.get('NetworkPolicy', app).spec.podSelector.matchLabels ?? {},
      ];
      for (const selector of selectors) expect(apps.filter((a) => selects(selector, templateOf(a)))).toEqual([app]);
      expect(manifests.get('HorizontalPodAutoscaler', app).spec.scaleTargetRef.name).toBe(app);
      expect(templateOf(app).spec.containers[0].args).toEqual(['serve', '$(APP)']);
      expect(manifests.all('Ingress')).toHaveLength(1);
      const { rules, tls = [] } = manifests.get('Ingress', 'rookery').spec;
      const paths = rules[0].http.paths.filter(({ backend }) => backend.service.name === app);
      expect(paths.map(({ path }) => path)).toContain(app === 'orchestrator' ? '/' : `/agents/${app}`);
      expect(new Set([rules[0].host, ...tls.flatMap(({ hosts }) => hosts)])).toEqual(new Set([publicHost]));
    }
  });

  it('gives each app its own key, and the root key to the orchestrator alone', () => {
    expect(new Set(apps.map((app) => environmentOf(app).AUTH_APP_KEY)).size).toBe(apps.length);
    const { AUTH_ROOT_KEY = '' } = environmentOf('orchestrator');
    expect(apps.filter((app) => JSON.stringify(environmentOf(app)).includes(AUTH_ROOT_KEY))).toEqual(['orchestrator']);
  });

  it('leaves time to drain', () => {
    for (const app of apps) {
      const { terminationGracePeriodSeconds, containers } = templateOf(app).spec;
      const left = terminationGracePeriodSeconds - containers[0].lifecycle.preStop.sleep.seconds;
      const { DRAIN_TIMEOUT, LEASE } = loadSettings(environmentOf(app));
      expect(left * 1000).toBeGreaterThan(DRAIN_TIMEOUT + LEASE);
    }
  });

  it('fits the connection limit at full scale, while every replica drains beside its successor', () => {
    const connectionsOf = (app: string) =>
      (loadSettings(environmentOf(app)).DATABASE_POOL_SIZE + 4 + (app === 'ticket' ? 3 : 0)) *
      manifests.get('HorizontalPodAutoscaler', app).spec.maxReplicas;
    const [all, grafana, superusers] = [apps.reduce((sum, app) => sum + connectionsOf(app), 0), 4, 3];
    const limit = Number(/^max_connections = (\d+)/m.exec(read('k8s/postgres/postgresql.conf'))?.[1]);
    expect(2 * all + grafana + superusers).toBeLessThanOrEqual(limit);
  });

  it('has what the other workloads mount and read', () => {
    expect(manifests.all('StatefulSet').map(({ metadata }) => metadata.name)).toEqual(statefulSets);
    const { template } = manifests.get('StatefulSet', 'grafana').spec;
    const [files, env] = [manifests.filesOf(template), manifests.environmentOf(template, '')];
    const datasources = files['/etc/grafana/provisioning/datasources/datasources.yaml']!;
    const variables = [...datasources.matchAll(/\$(\w+)/g)].map(([, name]) => name);
    expect(Object.keys(env)).toEqual(expect.arrayContaining(variables));
    expect(Object.keys(files)).toContain(env.GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH);
    const shipped = ['dashboards', 'provisioning'].flatMap((part) =>
      readdirSync(`k8s/base/monitoring/${part}`, { recursive: true, encoding: 'utf8' })
        .filter((file) => /\.(json|yaml)$/.test(file))
        .map((file) => `/etc/grafana/${part}/${file}`),
    );
    expect(Object.keys(files).sort()).toEqual(shipped.sort());
  });
});

it('has the files that `rookery deploy init` writes for the samples', async () => {
  for (const path of ['apps/orchestrator', 'libs/a2a']) host.mkdir(`checkout/${path}`);
  for (const path of ['nest-cli.json', 'package.json']) host.write(`checkout/${path}`, readFileSync(path, 'utf8'));
  expect((await host.run([...ROOKERY, 'deploy', 'init'], { cwd })).stdout).toContain('k8s is up to date');
});

describe('docker-compose.yml', () => {
  interface Service {
    image: string;
    command?: string[];
    environment?: Record<string, string>;
    ports?: { host_ip?: string }[];
    volumes?: { type: string; source: string }[];
    healthcheck?: object;
  }
  let services: Record<string, Service>;
  beforeAll(async () => {
    const { stdout, stderr } = await host.run(['docker-compose', 'config', '--format=json'], { cwd });
    if (stderr) throw new Error(stderr);
    ({ services } = JSON.parse(stdout) as { services: typeof services });
  });

  it('serves and scrapes every app, each with its own key', () => {
    expect(Object.keys(services).filter((name) => services[name]?.image === 'rookery')).toEqual(APPS);
    for (const app of APPS) {
      const { command, environment = {} } = services[app]!;
      expect(command).toEqual([app]);
      expect(read(`k8s/secrets/apps/${app}.env`)).toContain(loadSettings(environment).AUTH_APP_KEY);
    }
    expect(
      parse(parse(read('docker-compose.yml')).configs.targets.content).scrape_configs[0].dns_sd_configs[0].names.sort(),
    ).toEqual(APPS);
  });

  it('checks the health of each service, publishes only on loopback, and mounts files that exist', () => {
    for (const { healthcheck, ports = [], volumes = [] } of Object.values(services)) {
      expect(healthcheck).toBeDefined();
      expect(ports.filter(({ host_ip }) => host_ip !== '127.0.0.1')).toEqual([]);
      expect(volumes.filter(({ type, source }) => type === 'bind' && !existsSync(source))).toEqual([]);
    }
  });

  it('has the same images as Kubernetes', async () => {
    for (const { metadata, spec } of (await Manifests.render(host, join(cwd, 'k8s'))).all('StatefulSet')) {
      expect(services[metadata.name]?.image).toBe(spec.template.spec.containers[0].image);
    }
  });
});
