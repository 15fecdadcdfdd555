import { randomUUID } from 'node:crypto';
import { setTimeout } from 'node:timers/promises';
import { Injectable, Logger, type OnModuleDestroy, type OnModuleInit } from '@nestjs/common';
import { HttpAdapterHost } from '@nestjs/core';
import { AppIdentity, DelegationTokens } from '#auth';
import { NetworkClient } from '#client';
import { internalUrl, publicUrl, Settings } from '#config';
import { PeerError, profileOf, skillsExtension } from '#registry';
import { AgentCatalog, type HostedAgent } from '#runtime';
import { AgentAddresses } from '../cards/agent-addresses.js';
import type { Announcement, Registrar } from './announcement.js';
import { consulRegistrar } from './consul-registrar.js';
import { Consul } from './consul.js';
import { orchestratorRegistrar } from './orchestrator-registrar.js';

const FIRST_RETRY_MS = 25;
/** While nothing listens, asking often costs nothing and the network is whole a moment after it starts. */
const UNREACHABLE_RETRY_MS = 400;
const WITHDRAW_TIMEOUT_MS = 2000;

/** Keeps this replica's agents registered, from the moment it listens until it withdraws. */
@Injectable()
export class Registration implements OnModuleInit, OnModuleDestroy {
  /** Resolves once the agents are registered, or at once if there is nowhere to register. */
  readonly accepted: Promise<void>;

  private readonly logger = new Logger(Registration.name);
  private readonly boot = randomUUID();
  private readonly stopping = new AbortController();
  private readonly registrars: Registrar[] = [];
  private memberships: Promise<void>[] = [];
  private accept!: () => void;

  constructor(
    private readonly settings: Settings,
    private readonly catalog: AgentCatalog,
    private readonly addresses: AgentAddresses,
    private readonly http: HttpAdapterHost,
    app: AppIdentity,
    tokens: DelegationTokens,
    network: NetworkClient,
  ) {
    const { ORCHESTRATOR_URL, CONSUL_URL, CONSUL_TOKEN } = settings;
    if (ORCHESTRATOR_URL) this.registrars.push(orchestratorRegistrar(ORCHESTRATOR_URL, tokens, network.send));
    if (CONSUL_URL) {
      const consul = new Consul(CONSUL_URL, CONSUL_TOKEN, network.send);
      this.registrars.push(consulRegistrar(consul, app.name, tokens, settings.HEALTH_CHECK_INTERVAL));
    }
    this.accepted = new Promise((resolve) => (this.accept = resolve));
    if (this.registrars.length === 0) this.accept();
  }

  onModuleInit(): void {
    this.http.listen$.subscribe(() => {
      this.memberships = this.registrars.map((registrar) => this.stayRegistered(registrar));
    });
  }

  /** Asks for no more calls. It is the first step of a drain, takes a few seconds at most, and never fails. */
  async withdraw(): Promise<void> {
    this.stopping.abort();
    await Promise.all(this.memberships);
  }

  onModuleDestroy(): Promise<void> {
    return this.withdraw();
  }

  private async stayRegistered(registrar: Registrar): Promise<void> {
    const { HEARTBEAT_INTERVAL, CONNECT_TIMEOUT } = this.settings;
    const { signal } = this.stopping;
    let announcement: Announcement | undefined;
    let failures = 0;
    let reported: string | undefined;
    while (!signal.aborted) {
      let pause = HEARTBEAT_INTERVAL;
      try {
        announcement = { boot: this.boot, agents: await Promise.all(this.catalog.all.map((a) => this.describe(a))) };
        // Not cut short by `signal`: a heartbeat that arrived after the withdrawal would undo it.
        await registrar.announce(announcement, AbortSignal.timeout(CONNECT_TIMEOUT));
        if (registrar === this.registrars[0]) this.accept();
        if (reported) this.logger.log(`Registered with ${registrar.name}`);
        [failures, reported] = [0, undefined];
      } catch (error) {
        const unreachable = error instanceof PeerError && error.kind === 'unreachable';
        pause = Math.min(FIRST_RETRY_MS * 2 ** failures++, unreachable ? UNREACHABLE_RETRY_MS : Infinity, pause);
        // Apps start in any order, so the first failures are no news.
        const { message } = error as Error;
        if (failures > (unreachable ? 25 : 3) && message !== reported) {
          this.logger.warn(`Could not register with ${registrar.name}, and will keep trying: ${message}`);
          reported = message;
        }
      }
      await setTimeout(pause, undefined, { signal, ref: false }).catch(() => {});
    }
    if (!announcement) return;
    await registrar
      .withdraw(announcement, AbortSignal.timeout(WITHDRAW_TIMEOUT_MS))
      .catch((error: Error) => this.logger.debug(`Could not withdraw from ${registrar.name}: ${error.message}`));
  }

  /** Hidden skills are included: only authenticated callers with their scopes ever see the registry's copy. */
  private async describe(agent: HostedAgent): Promise<Announcement['agents'][number]> {
    const { name, description, version, deduplicate } = agent.options;
    const skills = await agent.skillsFor();
    const capabilities = { extensions: [skillsExtension(skills, deduplicate)] };
    const path = this.addresses.pathOf(name);
    return {
      url: internalUrl(this.settings) + path,
      publicUrl: publicUrl(this.settings) + path,
      profile: profileOf({ name, description, version, capabilities, skills }),
    };
  }
}
