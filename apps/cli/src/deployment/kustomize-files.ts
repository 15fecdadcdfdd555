import { join, relative } from 'node:path';
import { parse } from 'yaml';
import { z } from 'zod';
import { GENERATED, type Plan, type Shape } from './plan.js';

const manifestsFrom = (folder: string, plan: Plan) => relative(folder, join(plan.rookery, 'k8s')) || '.';

/** The project's own file: its image, its settings, and which of the package's parts it uses. */
export function overlay(plan: Plan): string {
  const k8s = manifestsFrom(plan.folder, plan);
  const head = `namespace: rookery

images:
  - name: rookery
    newName: ${plan.name} # Where you pushed it, as in registry.example.com/${plan.name}.
    newTag: '${plan.version}'
`;
  return plan.shape === 'join' ? joiningOverlay(plan, head, k8s) : networkOverlay(plan, head, k8s);
}

function networkOverlay({ shape }: Plan, head: string, k8s: string): string {
  return `# Yours to edit. The steps are in docs/operations.md, in Rookery's package.
${head}
configMapGenerator:
  # For every app. Secret ones go in secrets/network.env.
  - name: settings
    behavior: merge
    literals:
      - PUBLIC_URL=http://rookery.localhost

resources:
  - ${k8s}/base
${shape === 'bundled' ? `  - ${k8s}/postgres\n` : ''}  - secrets

components:
  - apps
  - ${k8s}/components/address
${shape === 'external' ? `  - ${k8s}/components/external-database\n` : ''}  # - ${k8s}/components/private-issuer # With ISSUER_CIDR in the settings.
  # - ${k8s}/components/production # TLS, and two replicas of each app.
  # - ${k8s}/components/keda # Scales on queued tasks.
`;
}

function joiningOverlay({ name, apps }: Plan, head: string, k8s: string): string {
  return `# Yours to edit. It adds this project's apps to a network that is deployed from elsewhere.
${head}
configMapGenerator:
  # As the network has them, with AUTH_ISSUER, AUTH_AUDIENCE and AUTH_TENANT_CLAIM if it trusts an OIDC provider.
  - name: settings
    literals:
      - PUBLIC_URL=http://rookery.localhost
      - DATABASE_POOL_SIZE=4
      - OTEL_EXPORTER_OTLP_ENDPOINT=http://jaeger:4318
      - OTEL_TRACES_SAMPLER=parentbased_traceidratio
      - OTEL_TRACES_SAMPLER_ARG=0.1

secretGenerator:
  - { name: network, envs: [secrets/network.env] }
  # - { name: database-ca, files: [secrets/database-ca/ca.crt] } # If the network has one.
${apps.map((app) => `  - { name: ${app}, envs: [secrets/apps/${app}.env] }\n`).join('')}
resources: [${k8s}/base/ingress]
components: [apps, ${k8s}/components/address]

patches:
  # The network's own Ingress has the orchestrator's path.
  - target: { kind: Ingress }
    patch: |
      - { op: remove, path: /spec/rules/0/http/paths/0 }
      - { op: replace, path: /metadata/name, value: ${name}-apps }
`;
}

const entries = z.array(z.string()).default([]);

/** Reads back what an overlay deploys. Gives nothing for a kustomization that is not one of these. */
export function shapeOf(text: string): Shape | undefined {
  const { data } = z.object({ resources: entries, components: entries }).safeParse(parse(text, { logLevel: 'silent' }));
  if (!data?.components.includes('apps')) return undefined;
  const has = (part: string) => data.resources.some((path) => `/${path}`.endsWith(`/${part}`));
  if (!has('base')) return 'join';
  return has('postgres') ? 'bundled' : 'external';
}

/** The place for one app's settings and patches. */
export function appKustomization(app: string, plan: Plan): string {
  return `components: [${manifestsFrom(join(plan.folder, 'apps', app), plan)}/components/app]
configMapGenerator: [{ name: app, literals: [APP=${app}] }]
`;
}

/** Adds the apps to the network, and their paths to its Ingress. */
export function appsComponent({ apps, routes }: Plan): string {
  const paths = routes.map(
    ({ path, app }) => `      - op: add
        path: /spec/rules/0/http/paths/-
        value: { path: ${path}, pathType: Prefix, backend: { service: { name: ${app}, port: { name: http } } } }
`,
  );
  return `${GENERATED}
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component

resources:
${apps.map((app) => `  - ${app}\n`).join('')}
patches:
  - target: { kind: Deployment, name: '${apps.join('|')}' }
    patch: |
      - { op: add, path: /spec/template/spec/containers/0/args, value: [serve, $(APP)] }
  - target: { kind: Ingress }
    patch: |
${paths.join('')}`;
}
