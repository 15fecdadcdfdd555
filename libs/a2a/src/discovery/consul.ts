import { z } from 'zod';
import { httpFailure, type HttpReply, type Send } from '#client';
import { hostOf, portOf } from '#config';
import { CARD_PATH } from '#protocol';

/** Every agent is an instance of this one service, tagged with its name, so that one query watches them all. */
const SERVICE = 'rookery';

/** An entry's metadata. Others can write to Consul too, so the app signs it. */
const claimSchema = z.object({
  app: z.string(),
  agent: z.string(),
  url: z.string(),
  publicUrl: z.string(),
  boot: z.string(),
  /** So that a copy is worthless by the time the address is someone else's. */
  expires: z.iso.datetime(),
  signature: z.string(),
});

export type ConsulClaim = z.infer<typeof claimSchema>;

export function attestedText({ app, agent, url, publicUrl, boot, expires }: Omit<ConsulClaim, 'signature'>): string {
  return JSON.stringify(['consul', app, agent, url, publicUrl, boot, expires]);
}

const serviceSchema = z.object({ Meta: claimSchema.optional().catch(undefined) });

/** The four requests that Rookery makes of a Consul agent. */
export class Consul {
  constructor(
    private readonly url: string,
    private readonly token: string | undefined,
    private readonly send: Send,
  ) {}

  /** Consul checks the instance every `checkMs`, by reading its card. */
  async register(id: string, claim: ConsulClaim, checkMs: number, signal: AbortSignal): Promise<void> {
    const url = new URL(claim.url);
    await this.request('PUT', 'agent/service/register', signal, {
      ID: id,
      Name: SERVICE,
      Tags: [claim.agent],
      Address: hostOf(url),
      Port: Number(portOf(url)),
      Meta: claim,
      Check: {
        HTTP: claim.url + CARD_PATH,
        Interval: `${checkMs}ms`,
        Status: 'passing',
        DeregisterCriticalServiceAfter: '1m',
      },
    });
  }

  async deregister(id: string, signal: AbortSignal): Promise<void> {
    await this.request('PUT', `agent/service/deregister/${id}`, signal);
  }

  /** The claims that this Consul agent holds, by service id. */
  async registered(signal: AbortSignal): Promise<Record<string, { Meta?: ConsulClaim }>> {
    const reply = await this.request('GET', 'agent/services', signal);
    return z.record(z.string(), serviceSchema).parse(JSON.parse(await reply.text()));
  }

  /** The claims of the instances that pass their checks. It waits up to `waitMs` for a change since `index`. */
  async passing(index: string, waitMs: number, signal: AbortSignal): Promise<{ index: string; claims: ConsulClaim[] }> {
    const query = new URLSearchParams({ passing: 'true', index, wait: `${waitMs}ms` });
    const reply = await this.request('GET', `health/service/${SERVICE}?${query.toString()}`, signal);
    const entries = z.array(z.object({ Service: serviceSchema })).parse(JSON.parse(await reply.text()));
    return {
      index: String(reply.headers['x-consul-index']),
      claims: entries.flatMap(({ Service }) => Service.Meta ?? []),
    };
  }

  private async request(method: string, path: string, signal: AbortSignal, body?: object): Promise<HttpReply> {
    const headers: Record<string, string> = this.token ? { 'x-consul-token': this.token } : {};
    const reply = await this.send({
      url: `${this.url}/v1/${path}`,
      method,
      headers,
      body: JSON.stringify(body),
      signal,
    });
    if (reply.status !== 200) throw await httpFailure(reply);
    return reply;
  }
}
