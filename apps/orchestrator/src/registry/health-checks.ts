import { Injectable, Logger, type OnApplicationBootstrap, type OnModuleDestroy } from '@nestjs/common';
import { AuditLog } from '#audit';
import { platformCaller, TrustStore } from '#auth';
import { claimPicked, FairShare } from '#capacity';
import { Settings } from '#config';
import { type InstanceEntity, PeriodicJob, RegistryRepository } from '#persistence';
import { Metrics } from '#telemetry';
import { CardReader } from './cards/card-reader.js';
import { ReplicaCards } from './cards/replica-cards.js';
import { storedHealth, storedProfile, storedReading } from './instance.js';
import { ReplicasService } from './replicas.service.js';

const MAX_CHECKS_AT_ONCE = 200;
const REGISTRY = platformCaller('registry');

type Findings = Partial<Pick<InstanceEntity, 'url' | 'profile' | 'digest' | 'access' | 'state' | 'problem'>>;

/** Keeps the registry true. Every orchestrator runs this, and the database shares the checks out among them. */
@Injectable()
export class HealthChecks implements OnApplicationBootstrap, OnModuleDestroy {
  private readonly logger = new Logger(HealthChecks.name);
  /** A slow instance is not checked twice at once, and delays no other. */
  private readonly checking = new Set<string>();
  private readonly places = new FairShare(MAX_CHECKS_AT_ONCE);
  private readonly starting: PeriodicJob;
  private readonly sweeping: PeriodicJob;
  private isBehind = false;
  private stopped = false;

  constructor(
    private readonly registry: RegistryRepository,
    private readonly replicas: ReplicasService,
    private readonly foreignCards: CardReader,
    private readonly replicaCards: ReplicaCards,
    private readonly trust: TrustStore,
    private readonly audit: AuditLog,
    private readonly settings: Settings,
    metrics: Metrics,
  ) {
    const everyMs = settings.HEALTH_CHECK_INTERVAL / 4;
    this.starting = new PeriodicJob('Checking health', everyMs, () => this.startChecks());
    this.sweeping = new PeriodicJob('Removing instances', everyMs, () => this.sweep());
    metrics.watchCapacity('health_checks', this.places);
    // The whole network's instances, and not only those that this replica checks.
    metrics.onScrape(async () => {
      metrics.instances.reset();
      for (const { agent, up, down } of await registry.health()) {
        metrics.instances.set({ agent, state: 'up' }, up);
        metrics.instances.set({ agent, state: 'down' }, down);
      }
    });
  }

  onApplicationBootstrap(): void {
    this.starting.start();
    this.sweeping.start();
  }

  async onModuleDestroy(): Promise<void> {
    this.stopped = true;
    await Promise.all([this.starting.stop(), this.sweeping.stop()]);
  }

  private async sweep(): Promise<void> {
    await this.replicas.remove(await this.registry.expired(this.settings.INSTANCE_EXPIRY));
    await this.dropUnenrolled();
  }

  private async startChecks(): Promise<void> {
    const { HEALTH_CHECK_INTERVAL } = this.settings;
    const due = (await this.registry.dueChecks(HEALTH_CHECK_INTERVAL, 3 * MAX_CHECKS_AT_ONCE))
      .filter((instance) => !this.checking.has(keyOf(instance)))
      // Within a tenant, it is the agents that share.
      .map((instance) => ({ ...instance, subject: instance.agent }));
    const picked = this.places.pick(due);
    this.isBehind = picked.size < due.length;
    const claimed = await claimPicked(picked, (some) => this.registry.claimChecks(HEALTH_CHECK_INTERVAL, some), keyOf);
    for (const [instance, place] of claimed) {
      const key = keyOf(instance);
      this.checking.add(key);
      void this.check(instance)
        .catch((error: unknown) =>
          this.logger.warn(`A check of ${instance.agent} could not be recorded: ${String(error)}`),
        )
        .finally(() => {
          this.checking.delete(key);
          place.release();
          if (this.isBehind) this.starting.wake();
        });
    }
  }

  private async check(instance: InstanceEntity): Promise<void> {
    const findings = await this.examine(instance).then(
      (card): Findings => ({ ...storedHealth(), ...card }),
      (error: Error): Findings => storedHealth(error.message),
    );
    const differs = (field: keyof Findings) => field in findings && findings[field] !== instance[field];
    const cardChanged = differs('digest') || differs('url') || differs('access');
    if (this.stopped || !(cardChanged || differs('state'))) return;

    const { agent, url } = instance;
    const isCurrent = await this.registry.edit(async (edit) => {
      const amended = await edit.amend(instance, findings);
      if (!amended || !cardChanged) return amended;
      // Filed under the agent's own tenant, if it has one, since no other may learn of it.
      const caller = { ...REGISTRY, tenant: instance.tenant || REGISTRY.tenant };
      await this.audit.record(
        { action: 'card.changed', caller, agent, detail: { digest: findings.digest } },
        edit.manager,
      );
      return true;
    });
    // The instance may have been replaced meanwhile, and then nothing is known of its successor.
    if (!isCurrent) return;
    if (findings.state === 'down') this.logger.warn(`${agent} at ${new URL(url).origin} is down: ${findings.problem}`);
    else if (differs('state')) this.logger.log(`${agent} at ${new URL(url).origin} is healthy again`);
  }

  private async examine(instance: InstanceEntity): Promise<Findings> {
    if (instance.source === 'api') return storedReading(await this.foreignCards.reread(instance));
    const profile = await this.replicaCards.read(instance.cardUrl);
    // A heartbeat brings a fuller profile than the public card.
    return instance.source === 'consul' ? storedProfile(profile) : {};
  }

  /** A revoked app may well go on answering, and must get no more of the users' work. */
  private async dropUnenrolled(): Promise<void> {
    const isUnenrolled = ({ app, name }: { app: string; name: string }) =>
      !this.trust.current.enrolments.get(app)?.agents.includes(name);
    const suspects = (await this.registry.hosted()).filter(isUnenrolled);
    if (suspects.length === 0) return;
    await this.trust.refresh();
    if (this.trust.failing) return;
    for (const agent of suspects.filter(isUnenrolled)) {
      await this.registry.edit(async (edit) => {
        const current = await edit.find(agent);
        if (current?.app !== agent.app || current.instances.length === 0) return;
        await edit.removeInstances(agent);
        await this.audit.record({ action: 'agent.dropped', caller: REGISTRY, agent: agent.name }, edit.manager);
      });
    }
  }
}

function keyOf({ tenant, agent, cardUrl }: Pick<InstanceEntity, 'tenant' | 'agent' | 'cardUrl'>): string {
  return JSON.stringify([tenant, agent, cardUrl]);
}
