import { setTimeout } from 'node:timers/promises';
import { Injectable, Logger, type OnApplicationBootstrap, type OnModuleDestroy } from '@nestjs/common';
import { attestedText, Consul, type ConsulClaim } from '#a2a';
import { AuditLog } from '#audit';
import { DelegationTokens, platformCaller, TrustStore } from '#auth';
import { NetworkClient } from '#client';
import { Settings } from '#config';
import { RegistryRepository } from '#persistence';
import { CARD_PATH } from '#protocol';
import { ReplicaCards } from './cards/replica-cards.js';
import { ReplicasService } from './replicas.service.js';

/** Between two queries, so that a busy catalogue cannot spin the loop. */
const PAUSE_MS = 100;

/** Mirrors Consul's passing instances into the registry. While Consul is away, what is known stays. */
@Injectable()
export class ConsulWatcher implements OnApplicationBootstrap, OnModuleDestroy {
  private readonly logger = new Logger(ConsulWatcher.name);
  private readonly stopping = new AbortController();
  private watching?: Promise<void>;

  constructor(
    private readonly settings: Settings,
    private readonly network: NetworkClient,
    private readonly registry: RegistryRepository,
    private readonly replicas: ReplicasService,
    private readonly cards: ReplicaCards,
    private readonly tokens: DelegationTokens,
    private readonly trust: TrustStore,
    private readonly audit: AuditLog,
  ) {}

  onApplicationBootstrap(): void {
    const { CONSUL_URL, CONSUL_TOKEN } = this.settings;
    if (CONSUL_URL) this.watching = this.watch(new Consul(CONSUL_URL, CONSUL_TOKEN, this.network.send));
  }

  async onModuleDestroy(): Promise<void> {
    this.stopping.abort();
    await this.watching;
  }

  private async watch(consul: Consul): Promise<void> {
    const { HEALTH_CHECK_INTERVAL, CONNECT_TIMEOUT } = this.settings;
    const { signal } = this.stopping;
    let index = '0';
    let failing = false;
    while (!signal.aborted) {
      const query = new AbortController();
      const abort = () => query.abort();
      const deadline = globalThis.setTimeout(abort, 2 * HEALTH_CHECK_INTERVAL + CONNECT_TIMEOUT);
      signal.addEventListener('abort', abort);
      try {
        const answer = await consul.passing(index, HEALTH_CHECK_INTERVAL, query.signal);
        await this.reconcile(answer.claims);
        [index, failing] = [answer.index, false];
      } catch (error) {
        if (!failing && !signal.aborted)
          this.logger.warn(`Could not watch Consul, and will keep trying: ${String(error)}`);
        [index, failing] = ['0', true];
      } finally {
        clearTimeout(deadline);
        signal.removeEventListener('abort', abort);
      }
      await setTimeout(failing ? 10 * PAUSE_MS : PAUSE_MS, undefined, { signal }).catch(() => {});
    }
  }

  private async reconcile(claims: ConsulClaim[]): Promise<void> {
    // The app may have been enrolled a moment ago.
    if (!claims.every((claim) => this.isGenuine(claim))) await this.trust.refresh();
    const genuine = new Map<string, ConsulClaim>();
    for (const claim of claims) {
      if (this.isGenuine(claim)) genuine.set(claim.url, claim);
      else
        this.audit.refused({
          caller: platformCaller('consul'),
          reason: 'An entry in Consul is not validly signed for its agent',
        });
    }
    const known = await this.registry.replicas();
    await this.replicas.remove(known.filter(({ source, url }) => source === 'consul' && !genuine.has(url)));
    // A replica that also sends heartbeats is left to them.
    for (const { url, boot, source } of known) {
      if (source === 'heartbeat' || boot === genuine.get(url)?.boot) genuine.delete(url);
    }
    await Promise.all([...genuine.values()].map((claim) => this.admit(claim)));
  }

  private isGenuine(claim: ConsulClaim): boolean {
    const enrolled = this.trust.current.enrolments.get(claim.app)?.agents.includes(claim.agent) ?? false;
    const current = Date.parse(claim.expires) > Date.now();
    return enrolled && current && this.tokens.isAttested(claim.app, attestedText(claim), claim.signature);
  }

  private async admit({ app, agent, url, publicUrl, boot }: ConsulClaim): Promise<void> {
    try {
      const profile = await this.cards.read(url + CARD_PATH);
      const caller = { ...platformCaller(app), app: { name: app, agents: [agent] } };
      await this.replicas.announce(caller, { boot, agents: [{ url, publicUrl, profile }] }, 'consul');
    } catch (error) {
      this.logger.warn(`Could not admit ${agent} at ${url} from Consul: ${String(error)}`);
    }
  }
}
