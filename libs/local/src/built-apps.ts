import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { ORCHESTRATOR } from '#auth/secrets';
import { findProject } from './project.js';

/** Rookery's own folder: a checkout, or the installed package. */
export const packageRoot = dirname(createRequire(import.meta.url).resolve('rookery/package.json'));

/** The compiled entry point of an app of the project's, or of one that comes with Rookery. */
export function builtAppEntry(name: string): string {
  if (name === ORCHESTRATOR) return join(packageRoot, 'dist/apps', name, 'src/main.js');
  return findProject()?.apps.get(name) ?? join(packageRoot, 'dist/apps/agents', name, 'src/main.js');
}

/** The orchestrator and the project's apps. Outside a project, those that come with Rookery, found by folder. */
export function builtAppNames(): string[] {
  const project = findProject();
  if (project) return [...new Set([ORCHESTRATOR, ...project.apps.keys()])];
  return [ORCHESTRATOR, ...namesIn('dist/apps/agents')].filter((name) => existsSync(builtAppEntry(name)));
}

/** The project's `workflows` folder. Outside a project, the package's and each of its agents', where they exist. */
export function shippedWorkflowFolders(): string[] {
  const project = findProject();
  const agents = namesIn('apps/agents').map((name) => join(packageRoot, 'apps/agents', name));
  return (project ? [project.root] : [packageRoot, ...agents])
    .map((owner) => join(owner, 'workflows'))
    .filter(existsSync);
}

function namesIn(folder: string): string[] {
  const path = join(packageRoot, folder);
  return existsSync(path) ? readdirSync(path).sort() : [];
}

/** What the agents that come with Rookery declare as a set. */
interface Bundle {
  /** The apps that get the first ports after the orchestrator's. */
  readonly first: readonly string[];
  /** The apps that start only when named, and are never deployed. */
  readonly forTests: readonly string[];
  /** What help texts and Swagger UI offer to try. */
  readonly examples: { agent: string; request: string; answeredBy?: string; workflow?: object; workflowInput?: object };
}

const BUNDLE_FILE = join(packageRoot, 'libs/samples/bundle.json');

export const bundle: Bundle = existsSync(BUNDLE_FILE)
  ? (JSON.parse(readFileSync(BUNDLE_FILE, 'utf8')) as Bundle)
  : { first: [], forTests: [], examples: { agent: ORCHESTRATOR, request: 'What can you do?' } };
