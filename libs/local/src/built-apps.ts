import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { ORCHESTRATOR } from '#auth/secrets';

/** Rookery's own folder: a checkout, or the installed package. */
export const packageRoot = dirname(createRequire(import.meta.url).resolve('rookery/package.json'));

/** The compiled entry point of an app that comes with Rookery. */
export function builtAppEntry(name: string): string {
  return join(packageRoot, 'dist/apps', name === ORCHESTRATOR ? name : `agents/${name}`, 'src/main.js');
}

/** The apps that come with Rookery, found by folder, so that a new one needs no listing. */
export function builtAppNames(): string[] {
  return [ORCHESTRATOR, ...namesIn('dist/apps/agents')].filter((name) => existsSync(builtAppEntry(name)));
}

/** The package's `workflows` folder and each agent's, where they exist. */
export function shippedWorkflowFolders(): string[] {
  const owners = ['.', ...namesIn('apps/agents').map((name) => `apps/agents/${name}`)];
  return owners.map((owner) => join(packageRoot, owner, 'workflows')).filter(existsSync);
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
