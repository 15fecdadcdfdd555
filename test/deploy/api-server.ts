import { generateKeyPairSync, randomUUID } from 'node:crypto';
import { join } from 'node:path';
import type { Host } from './host.js';

/** A real kube-apiserver on etcd. It validates, admits and authorizes, and has no node on which to run a pod. */
export class ApiServer {
  private readonly token = randomUUID();
  /** The path of a kubeconfig with every right. */
  readonly admin: string;

  private constructor(
    private readonly host: Host,
    private readonly address: string,
  ) {
    this.admin = this.kubeconfig('admin', this.token);
  }

  static async start(host: Host): Promise<ApiServer> {
    const address = host.newAddress();
    const server = new ApiServer(host, address);
    const etcd = `http://${address}:2379`;
    host.serve([
      'etcd',
      `--data-dir=${host.mkdir('etcd')}`,
      `--listen-client-urls=${etcd}`,
      `--advertise-client-urls=${etcd}`,
      `--listen-peer-urls=http://${address}:2380`,
      '--unsafe-no-fsync',
    ]);
    const { privateKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' });
    const key = host.write('kubernetes/accounts.key', privateKey.export({ type: 'sec1', format: 'pem' }).toString());
    const process = host.serve([
      'kube-apiserver',
      `--etcd-servers=${etcd}`,
      `--bind-address=${address}`,
      `--advertise-address=${address}`,
      `--cert-dir=${host.mkdir('kubernetes')}`,
      `--token-auth-file=${host.write('kubernetes/tokens.csv', `${server.token},admin,admin,system:masters`)}`,
      `--service-account-key-file=${key}`,
      `--service-account-signing-key-file=${key}`,
      `--service-account-issuer=https://${address}:6443`,
      `--service-cluster-ip-range=${host.serviceRange}`,
      '--endpoint-reconciler-type=none',
      '--authorization-mode=RBAC',
    ]);
    await process.until(() => server.kubectl('get', '--raw=/readyz'));
    return server;
  }

  kubectl(...args: string[]): Promise<{ stdout: string; stderr: string }> {
    return this.host.run(['kubectl', `--kubeconfig=${this.admin}`, ...args]);
  }

  /** A warning counts as a refusal. */
  async apply(folder: string): Promise<void> {
    const { stderr } = await this.kubectl('apply', '--validate=strict', '-k', folder);
    if (stderr) throw new Error(stderr);
  }

  /** The address that each Service was given, by its name. */
  async serviceAddresses(): Promise<Record<string, string>> {
    const { stdout } = await this.kubectl('get', 'services', '--output=json');
    const { items } = JSON.parse(stdout) as { items: { metadata: { name: string }; spec: { clusterIP: string } }[] };
    return Object.fromEntries(items.map(({ metadata, spec }) => [metadata.name, spec.clusterIP]));
  }

  kubeconfig(name: string, token: string): string {
    const authority = join(this.host.folder, 'kubernetes/apiserver.crt');
    const config = {
      apiVersion: 'v1',
      kind: 'Config',
      clusters: [{ name, cluster: { server: `https://${this.address}:6443`, 'certificate-authority': authority } }],
      users: [{ name, user: { token } }],
      contexts: [{ name, context: { cluster: name, user: name, namespace: 'rookery' } }],
      'current-context': name,
    };
    return this.host.write(`kubernetes/${name}.json`, JSON.stringify(config));
  }
}
