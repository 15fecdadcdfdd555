import type { DelegationTokens } from '#auth';
import { httpFailure, type Send } from '#client';
import type { Announcement, Registrar } from './announcement.js';

export class OrchestratorRegistrar implements Registrar {
  readonly name = 'the orchestrator';

  constructor(
    private readonly url: string,
    private readonly tokens: DelegationTokens,
    private readonly send: Send,
  ) {}

  announce(announcement: Announcement, signal: AbortSignal): Promise<void> {
    return this.request('PUT', announcement.boot, JSON.stringify({ agents: announcement.agents }), signal);
  }

  withdraw({ boot }: Announcement, signal: AbortSignal): Promise<void> {
    return this.request('DELETE', boot, undefined, signal);
  }

  private async request(method: string, boot: string, body: string | undefined, signal: AbortSignal): Promise<void> {
    const headers = {
      authorization: `Bearer ${await this.tokens.forApp()}`,
      ...(body && { 'content-type': 'application/json' }),
    };
    const reply = await this.send({ url: `${this.url}/api/v1/replicas/${boot}`, method, headers, body, signal });
    if (reply.status >= 300) throw await httpFailure(reply);
  }
}
