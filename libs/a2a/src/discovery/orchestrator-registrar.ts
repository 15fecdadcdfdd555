import type { DelegationTokens } from '#auth';
import { httpFailure, type Send } from '#client';
import type { Registrar } from './announcement.js';

export function orchestratorRegistrar(url: string, tokens: DelegationTokens, send: Send): Registrar {
  async function request(method: string, boot: string, body: string | undefined, signal: AbortSignal): Promise<void> {
    const headers = {
      authorization: `Bearer ${await tokens.forApp()}`,
      ...(body && { 'content-type': 'application/json' }),
    };
    const reply = await send({ url: `${url}/api/v1/replicas/${boot}`, method, headers, body, signal });
    if (reply.status >= 300) throw await httpFailure(reply);
  }

  return {
    name: 'the orchestrator',
    announce: ({ boot, agents }, signal) => request('PUT', boot, JSON.stringify({ agents }), signal),
    withdraw: ({ boot }, signal) => request('DELETE', boot, undefined, signal),
  };
}
