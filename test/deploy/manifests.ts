import { parseAllDocuments } from 'yaml';
import type { Host } from './host.js';

type Labels = Record<string, string>;
type Named = { name: string };
type Probe = { httpGet: { path: string; port: string } };

export interface Container {
  image: string;
  args?: string[];
  envFrom?: { configMapRef?: Named; secretRef?: Named }[];
  env?: (Named & { value?: string; valueFrom?: { fieldRef: { fieldPath: string } } })[];
  ports: (Named & { containerPort: number })[];
  volumeMounts: (Named & { mountPath: string; subPath?: string })[];
  startupProbe: Probe;
  livenessProbe: Probe;
  readinessProbe: Probe;
  lifecycle: { preStop: { sleep: { seconds: number } } };
}

export interface PodTemplate {
  metadata: { labels: Labels };
  spec: {
    containers: [Container];
    volumes: (Named & { configMap?: Named; secret?: { secretName: string } })[];
    securityContext: { runAsUser: number };
    serviceAccountName?: string;
    terminationGracePeriodSeconds: number;
  };
}

type IngressPath = { path: string; backend: { service: Named & { port: Named } } };

/** As much of each kind as the checks read. */
interface Kinds {
  ConfigMap: { data: Labels };
  Secret: { data: Labels };
  Deployment: { spec: { template: PodTemplate } };
  StatefulSet: { spec: { template: PodTemplate } };
  Service: { spec: { selector: Labels; ports: (Named & { port: number; targetPort?: string })[] } };
  HorizontalPodAutoscaler: { spec: { maxReplicas: number; scaleTargetRef: Named } };
  PodDisruptionBudget: { spec: { selector: { matchLabels: Labels } } };
  NetworkPolicy: { spec: { podSelector: { matchLabels?: Labels } } };
  ScaledObject: { spec: { triggers: [{ metadata: { query: string } }] } };
  Ingress: {
    spec: { rules: [{ host: string; http: { paths: IngressPath[] } }]; tls?: { hosts: string[] }[] };
  };
}

export type Resource<Kind extends keyof Kinds> = { kind: Kind; metadata: Named } & Kinds[Kind];

/** What Kustomize makes of a folder, read as a kubelet would. */
export class Manifests {
  constructor(private readonly resources: { kind: string }[]) {}

  static async render(host: Host, folder: string): Promise<Manifests> {
    const { stdout } = await host.run(['kubectl', 'kustomize', folder]);
    return new Manifests(parseAllDocuments(stdout).map((document) => document.toJS()));
  }

  all<Kind extends keyof Kinds>(kind: Kind): Resource<Kind>[] {
    return this.resources.filter((resource): resource is Resource<Kind> => resource.kind === kind);
  }

  get<Kind extends keyof Kinds>(kind: Kind, name: string): Resource<Kind> {
    const found = this.all(kind).find(({ metadata }) => metadata.name === name);
    if (!found) throw new Error(`There is no ${kind} ${name}`);
    return found;
  }

  environmentOf({ spec }: PodTemplate, podIP: string): Labels {
    const [{ envFrom = [], env = [] }] = spec.containers;
    const variables: Labels = {};
    for (const { configMapRef, secretRef } of envFrom) {
      if (configMapRef) Object.assign(variables, this.get('ConfigMap', configMapRef.name).data);
      for (const [name, value] of Object.entries(secretRef ? this.get('Secret', secretRef.name).data : {})) {
        variables[name] = Buffer.from(value, 'base64').toString();
      }
    }
    for (const { name, value = '', valueFrom } of env) {
      variables[name] = valueFrom?.fieldRef.fieldPath === 'status.podIP' ? podIP : expand(value, variables);
    }
    return variables;
  }

  /** The content of the files that ConfigMaps, or Secrets, put in the container, by path. */
  filesOf({ spec }: PodTemplate, kind: 'ConfigMap' | 'Secret' = 'ConfigMap'): Labels {
    const files = spec.containers[0].volumeMounts.flatMap(({ name, mountPath, subPath }) => {
      const { configMap, secret } = spec.volumes.find((volume) => volume.name === name) ?? {};
      const data =
        kind === 'Secret'
          ? this.optionalSecret(secret?.secretName)
          : configMap
            ? this.get(kind, configMap.name).data
            : {};
      if (subPath) return subPath in data ? [[mountPath, data[subPath]]] : [];
      return Object.entries(data).map(([file, content]) => [`${mountPath}/${file}`, content]);
    });
    return Object.fromEntries(files) as Labels;
  }

  private optionalSecret(name?: string): Labels {
    const data = this.all('Secret').find(({ metadata }) => metadata.name === name)?.data ?? {};
    return Object.fromEntries(
      Object.entries(data).map(([key, value]) => [key, Buffer.from(value, 'base64').toString()]),
    );
  }
}

export function expand(text: string, variables: Labels): string {
  return text.replace(/\$\((\w+)\)/g, (reference, name: string) => variables[name] ?? reference);
}

export function selects(selector: Labels, { metadata }: PodTemplate): boolean {
  return Object.entries(selector).every(([label, value]) => metadata.labels[label] === value);
}

export function portOf({ spec }: PodTemplate, name?: string): number | undefined {
  return spec.containers[0].ports.find((port) => port.name === name)?.containerPort;
}
