import { hash } from 'node:crypto';
import type { DelegationTokens } from '#auth';
import type { Announcement, Registrar } from './announcement.js';
import { attestedText, type Consul } from './consul.js';

const CLAIM_LIFETIME_MS = 20 * 60_000;

export function consulRegistrar(consul: Consul, app: string, tokens: DelegationTokens, checkMs: number): Registrar {
  return {
    name: 'Consul',

    /** Writes only what Consul has lost or what is half expired, since each write wakes every watcher. */
    async announce({ boot, agents }, signal) {
      const registered = await consul.registered(signal);
      for (const agent of agents) {
        const { url, publicUrl, profile } = agent;
        const held = registered[serviceId(agent)]?.Meta;
        if (held?.boot === boot && Date.parse(held.expires) > Date.now() + CLAIM_LIFETIME_MS / 2) continue;
        const expires = new Date(Date.now() + CLAIM_LIFETIME_MS).toISOString();
        const claim = { app, agent: profile.name, url, publicUrl, boot, expires };
        const signed = { ...claim, signature: tokens.attest(attestedText(claim)) };
        await consul.register(serviceId(agent), signed, checkMs, signal);
      }
    },

    async withdraw({ agents }, signal) {
      await Promise.all(agents.map((agent) => consul.deregister(serviceId(agent), signal)));
    },
  };
}

/** The same for the next process at this address, which so replaces a crashed one's entry. */
function serviceId({ url, profile }: Announcement['agents'][number]): string {
  return `${profile.name}-${hash('sha256', url, 'hex').slice(0, 16)}`;
}
