import type { Agent } from '#api';
import type { Environment } from '#config';
import { type RookeryClient, RookeryError } from '#rest-client';
import { send } from '../client/http.js';
import { failed, ok, type Verdict, warning } from './finding.js';
import { explainRefusal } from './token-refusal.js';

export async function checkOrchestrator({ url }: RookeryClient): Promise<Verdict> {
  await send(`${url}/health/ready`, {});
  return ok(`${url} is ready`);
}

export async function checkToken(api: RookeryClient, { ROOKERY_TOKEN }: Environment): Promise<Verdict> {
  try {
    await api.get('/agents', { limit: 1 });
    return ok('accepted');
  } catch (error) {
    const isRefused = error instanceof RookeryError && [401, 403].includes(error.status);
    if (!isRefused || !ROOKERY_TOKEN?.trim()) throw error;
    return failed(explainRefusal(error, ROOKERY_TOKEN.trim().replace(/^Bearer\s+/i, '')));
  }
}

export async function checkAgents(api: RookeryClient): Promise<Verdict> {
  const agents = (await api.list<Agent>('/agents')).filter((agent) => agent.enabled);
  const ailing = agents.filter((agent) => agent.health !== 'healthy');
  if (agents.length === 0) return warning('None is registered.');
  if (ailing.length === 0) return ok(`${agents.length} healthy`);
  const detail = `${ailing.map(({ name, health }) => `${name} is ${health}`).join(', ')}. See \`rookery agents show NAME\`.`;
  return ailing.some((agent) => agent.health === 'down') ? failed(detail) : warning(detail);
}
