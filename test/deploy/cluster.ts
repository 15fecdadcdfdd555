import { once } from 'node:events';
import { createServer } from 'node:http';
import { answers, type Host, type Server } from './host.js';
import type { Image } from './image.js';
import { expand, type Manifests, type PodTemplate, portOf, selects } from './manifests.js';

export const NOBODY = 65_534;

export interface Pod {
  name: string;
  address: string;
  template: PodTemplate;
}

/** Runs the manifests as processes: a pod has its Service's loopback address, for which the Service's name stands. */
export class Cluster {
  readonly pods: Pod[];

  constructor(
    private readonly host: Host,
    private readonly manifests: Manifests,
    addresses: Record<string, string>,
  ) {
    const workloads = [...manifests.all('Deployment'), ...manifests.all('StatefulSet')];
    this.pods = workloads.map(({ metadata, spec }) => ({ ...metadata, ...spec, address: addresses[metadata.name]! }));
  }

  pod(name: string): Pod {
    return this.pods.find((pod) => pod.name === name)!;
  }

  /** The pod's environment, in which only the hosts and the paths of mounted Secrets differ from what it would get. */
  environmentOf({ name: pod, template, address }: Pod): Record<string, string> {
    const files = Object.entries(this.manifests.filesOf(template, 'Secret'));
    const mapped = (value: string) =>
      files
        .reduce((text, [path, content]) => text.replace(path, this.host.write(`mounts/${pod}${path}`, content)), value)
        .replace(/(?<=^|\/\/|@)(?!localhost)([a-z-]+):(\d+)(?=$|\/)/, (_, name: string, port: string) =>
          this.endpoint(name, +port),
        );
    const variables = Object.entries(this.manifests.environmentOf(template, address));
    return Object.fromEntries(variables.map(([name, value]) => [name, mapped(value)]));
  }

  /** What the official image's entry point does with an empty volume. */
  async startPostgres(more: string[] = []): Promise<void> {
    const pod = this.pod('postgres');
    // initdb needs a user that this machine knows by name.
    const user = NOBODY;
    const variables = this.environmentOf(pod);
    const password = variables.POSTGRES_PASSWORD!;
    const env = { ...variables, PGDATA: this.host.mkdir('postgres/data', user), PGPASSWORD: password };
    const files = Object.entries(this.manifests.filesOf(pod.template));
    const mounted = files.map(([path, content]) => this.host.write(`postgres${path}`, content));

    const superuser = ['--username=postgres', `--pwfile=${this.host.write('postgres/password', password)}`];
    await this.host.run(['initdb', ...superuser, '--auth=scram-sha-256', '--encoding=UTF8'], { env, user });
    const args = pod.template.spec.containers[0].args!.map((arg) =>
      arg.replace('=/', `=${this.host.folder}/postgres/`),
    );
    await this.host
      .serve(['postgres', ...args, ...more, '-h', pod.address, '-k', ''], { env, user })
      .until(() => this.host.run(['pg_isready', `--host=${pod.address}`]));
    for (const script of mounted.filter((path) => path.includes('/docker-entrypoint-initdb.d/'))) {
      const psql = ['psql', `--host=${pod.address}`, '--username=postgres', '--set=ON_ERROR_STOP=1'];
      await this.host.run([...psql, `--file=${script}`], { env, user });
    }
  }

  /** Resolves once each of its probes has passed. */
  async startApp(pod: Pod, image: Image): Promise<Server> {
    const { containers, securityContext } = pod.template.spec;
    const [{ args = image.command, startupProbe, livenessProbe, readinessProbe }] = containers;
    const env = { ...image.env, ...this.environmentOf(pod), HOST: pod.address };
    const command = [...image.entrypoint, ...args.map((arg) => expand(arg, env))];
    const app = this.host.serve(command, { cwd: image.root, env, user: securityContext.runAsUser });
    for (const { httpGet } of [startupProbe, livenessProbe, readinessProbe]) {
      await app.until(() => answers(`http://${pod.address}:${portOf(pod.template, httpGet.port)}${httpGet.path}`));
    }
    return app;
  }

  /** Takes Jaeger's place, and collects the paths that are posted to it. */
  async startTraceSink(): Promise<string[]> {
    const paths: string[] = [];
    const { address, template } = this.pod('jaeger');
    const server = createServer((request, response) => {
      paths.push(request.url!);
      request.resume().on('end', () => response.end());
    });
    await once(server.listen(portOf(template, 'otlp'), address).unref(), 'listening');
    return paths;
  }

  private endpoint(service: string, port: number | string): string {
    const { selector, ports } = this.manifests.get('Service', service).spec;
    const { template, address } = this.pods.find((pod) => selects(selector, pod.template))!;
    const chosen = ports.find((offered) => offered.port === port || offered.name === port)!;
    return `${address}:${portOf(template, chosen.targetPort) ?? chosen.port}`;
  }
}
