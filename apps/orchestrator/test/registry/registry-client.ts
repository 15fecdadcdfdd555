import type { Agent } from '#api';
import { Directory } from '#registry';
import type { TestNetwork } from '#testing';

/** Quick enough that a test waits for a check without noticing. */
export const QUICK = { HEARTBEAT_INTERVAL: '200ms', HEALTH_CHECK_INTERVAL: '200ms', INSTANCE_EXPIRY: '600ms' };

/** The registry's API as one caller uses it. With no token, the caller is an operator. */
export class RegistryClient {
  constructor(
    private readonly network: TestNetwork,
    private readonly token?: string,
  ) {}

  register(body: object): Promise<Agent> {
    return this.network.json('/api/v1/agents', { body, token: this.token });
  }

  update(name: string, body: object): Promise<Agent> {
    return this.network.json(`/api/v1/agents/${name}`, { method: 'PATCH', body, token: this.token });
  }

  get(name: string): Promise<Agent> {
    return this.network.json(`/api/v1/agents/${name}`, { token: this.token });
  }

  async remove(name: string): Promise<number> {
    return (await this.network.fetch(`/api/v1/agents/${name}`, { method: 'DELETE', token: this.token })).status;
  }

  async names(query = ''): Promise<string[]> {
    const page = await this.network.json<{ items: Agent[] }>(`/api/v1/agents?${query}`, {
      token: this.token,
    });
    return page.items.map(({ name }) => name);
  }

  /** Calls a skill through the `relay` agent, and gives the answer or the reason for the failure. */
  async call(skill: string, fields: { input?: string; version?: string } = {}): Promise<string> {
    await this.network.app('relay').nest.get(Directory).refresh();
    const reply = await this.network.send('relay', { skill, ...fields }, { token: this.token });
    return reply.state === 'completed' ? reply.text : `${reply.state}: ${reply.statusText}`;
  }
}
