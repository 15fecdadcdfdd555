import { join } from 'node:path';
import { stringify } from 'yaml';
import { ORCHESTRATOR } from '#local';
import { AUTHORITY_FOLDER, AUTHORITY_MOUNT } from './database-authority.js';
import { GENERATED, type Plan } from './plan.js';

const FORMAT = { aliasDuplicateObjects: false, singleQuote: true, lineWidth: 0 };

/** The whole network on one machine. Each service extends one of the package's, and adds only what is the project's. */
export function composeFile(plan: Plan): string {
  const secret = (file: string) => `./${join(plan.folder, 'secrets', file)}`;
  const like = (service: string) => ({ extends: { file: join(plan.rookery, 'docker/services.yaml'), service } });
  const authority = [`${secret(AUTHORITY_FOLDER)}:${AUTHORITY_MOUNT}:ro`];
  const isBundled = plan.shape === 'bundled';
  const database = isBundled ? { postgres: { condition: 'service_healthy' } } : {};
  const app = (name: string) => ({
    ...like('app'),
    image: plan.name,
    command: name,
    env_file: [{ path: 'docker/settings.env', required: false }, secret('network.env'), secret(`apps/${name}.env`)],
    volumes: authority,
    depends_on: { ...database, [ORCHESTRATOR]: { condition: 'service_started' } },
  });

  const services = {
    gateway: {
      ...like('gateway'),
      configs: [{ source: 'routes', target: '/etc/nginx/routes.map' }],
      depends_on: { [ORCHESTRATOR]: { condition: 'service_healthy' } },
    },
    ...(isBundled && { postgres: { ...like('postgres'), env_file: [secret('postgres.env')] } }),
    prometheus: { ...like('prometheus'), configs: [{ source: 'targets', target: '/etc/prometheus/apps.yaml' }] },
    jaeger: like('jaeger'),
    grafana: { ...like('grafana'), env_file: [secret('grafana.env')], volumes: authority },
    [ORCHESTRATOR]: { ...app(ORCHESTRATOR), build: '.', pull_policy: 'build', depends_on: database },
    ...Object.fromEntries(plan.apps.map((name) => [name, app(name)])),
  };
  const file = {
    name: plan.name,
    volumes: { ...(isBundled && { postgres: {} }), prometheus: {}, jaeger: {}, grafana: {} },
    services,
    configs: { routes: { content: gatewayRoutes(plan) }, targets: { content: scrapeConfig(plan) } },
  };
  return `${GENERATED}\n# Your changes go in docker-compose.override.yml.\n${stringify(file, FORMAT)}`;
}

/** Entries of an nginx `map`, in which the first match wins. Compose reads `$$` as `$`. */
function gatewayRoutes({ routes }: Plan): string {
  return routes
    .toSorted((a, b) => b.path.length - a.path.length)
    .map(({ path, app }) => `~^${path.replaceAll('.', '[.]')}(/|$$) ${app};\n`)
    .join('');
}

/** A service's name resolves to each of its replicas. */
function scrapeConfig({ apps }: Plan): string {
  const job = {
    job_name: 'rookery',
    relabel_configs: [{ source_labels: ['__meta_dns_name'], target_label: 'app' }],
    dns_sd_configs: [{ type: 'A', port: 8002, refresh_interval: '15s', names: [ORCHESTRATOR, ...apps] }],
  };
  return stringify({ scrape_configs: [job] }, FORMAT);
}
