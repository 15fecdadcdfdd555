import { parse, stringify } from 'yaml';
import type { ApiServer } from './api-server.js';
import type { Cluster } from './cluster.js';
import { answers, type Host } from './host.js';
import type { Manifests } from './manifests.js';

type Query = (expression: string) => Promise<Record<string, string>[]>;

/** Prometheus with the manifests' configuration. Gives a function from a query to the labels of its results. */
export async function startPrometheus(
  host: Host,
  api: ApiServer,
  manifests: Manifests,
  cluster: Cluster,
): Promise<Query> {
  await recordPods(host, api, cluster);
  const { address, template } = cluster.pod('prometheus');
  const { stdout: token } = await api.kubectl('create', 'token', template.spec.serviceAccountName!);

  const files = manifests.filesOf(template);
  for (const [path, content] of Object.entries(files)) host.write(`prometheus${path}`, content);
  const path = '/etc/prometheus/prometheus.yaml';
  const config = parse(files[path]!);
  config.global.scrape_interval = '2s';
  // What a pod would find under /var/run/secrets.
  Object.assign(config.scrape_configs[0].kubernetes_sd_configs[0], {
    kubeconfig_file: api.kubeconfig('prometheus', token.trim()),
    namespaces: { names: ['rookery'] },
  });

  const server = host.serve([
    'prometheus',
    `--config.file=${host.write(`prometheus${path}`, stringify(config))}`,
    `--storage.tsdb.path=${host.mkdir('prometheus/data')}`,
    `--web.listen-address=${address}:9090`,
  ]);
  await server.until(() => answers(`http://${address}:9090/-/ready`));
  return async (query) => {
    const response = await fetch(`http://${address}:9090/api/v1/query?${new URLSearchParams({ query }).toString()}`);
    const { data } = (await response.json()) as { data: { result: { metric: Record<string, string> }[] } };
    return data.result.map(({ metric }) => metric);
  };
}

/** Does the controllers' and the kubelet's paperwork. Each pod has to pass Pod Security's enforcement. */
async function recordPods(host: Host, api: ApiServer, { pods }: Cluster): Promise<void> {
  const items = pods.map(({ name, address, template: { metadata, spec } }) => ({
    apiVersion: 'v1',
    kind: 'Pod',
    metadata: { ...metadata, name },
    spec: { ...spec, volumes: [...spec.volumes, { name: 'data', emptyDir: {} }] },
    status: { phase: 'Running', podIP: address },
  }));
  const file = host.write('kubernetes/pods.json', JSON.stringify({ apiVersion: 'v1', kind: 'List', items }));
  await api.kubectl('create', 'serviceaccount', 'default');
  await api.kubectl('create', '-f', file);
  await api.kubectl('apply', '--server-side', '--force-conflicts', '--subresource=status', '-f', file);
}
