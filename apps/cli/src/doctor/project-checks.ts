import type { Agent } from '#api';
import { ORCHESTRATOR } from '#local';
import type { RookeryClient } from '#rest-client';
import { deployedAppNames, importApp } from '../built-app.js';
import { ok, type Verdict, warning } from './finding.js';

/** Fails if one of the project's apps is not built, or does not load. */
export async function checkProject(api: RookeryClient): Promise<Verdict> {
  const own = deployedAppNames().filter((name) => name !== ORCHESTRATOR);
  const [apps, registered] = await Promise.all([Promise.all(own.map(importApp)), api.list<Agent>('/agents')]);
  const agents = apps.flatMap((app) => app.agents.map(({ name }) => name));
  const absent = agents.filter((name) => !registered.some((agent) => agent.name === name));
  if (absent.length === 0) return ok(`${agents.join(', ')} are in the network`);
  return warning(`Not in the network: ${absent.join(', ')}. Start the app, or run \`rookery secrets\` and deploy.`);
}
