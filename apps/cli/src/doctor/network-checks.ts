import type { Agent } from '#api';
import type { RookeryClient } from '#rest-client';
import { send } from '../client/http.js';
import { failed, ok, type Verdict, warning } from './finding.js';

export async function checkOrchestrator({ url }: RookeryClient): Promise<Verdict> {
  await send(`${url}/health/ready`, {});
  return ok(`${url} is ready`);
}

export async function checkToken(api: RookeryClient): Promise<Verdict> {
  await api.get('/agents', { limit: 1 });
  return ok('accepted');
}

export async function checkAgents(api: RookeryClient): Promise<Verdict> {
  const agents = (await api.list<Agent>('/agents')).filter((agent) => agent.enabled);
  const ailing = agents.filter((agent) => agent.health !== 'healthy');
  if (agents.length === 0) return warning('None is registered.');
  if (ailing.length === 0) return ok(`${agents.length} healthy`);
  const detail = `${ailing.map(({ name, health }) => `${name} is ${health}`).join(', ')}. See \`rookery agents show NAME\`.`;
  return ailing.some((agent) => agent.health === 'down') ? failed(detail) : warning(detail);
}
