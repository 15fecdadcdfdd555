import { type BeforeApplicationShutdown, Injectable, Logger } from '@nestjs/common';
import type { EntityManager } from 'typeorm';
import { AuditRepository } from '#persistence';

/** Who did what a row records. */
export interface Actor {
  readonly tenant: string;
  readonly issuer: string;
  readonly subject: string;
  /** The agents that acted for the subject, nearest first. */
  readonly actors: readonly string[];
  readonly traceId?: string;
}

export interface AuditEvent {
  /** A noun and what happened to it, such as `client.created`. */
  action: string;
  caller: Actor;
  /** The tenant that it concerns, when an operator acts on another's. Only that tenant's admins see the row. */
  tenant?: string;
  agent?: string;
  taskId?: string;
  traceId?: string;
  /** Names, counts and digests. Never content or secrets: the log cannot be erased. */
  detail?: Record<string, unknown>;
}

export interface RefusalEvent extends Omit<AuditEvent, 'action'> {
  reason: string;
}

const WINDOW_MS = 60_000;
const KINDS_PER_WINDOW = 50;
const KINDS_PER_CALLER = 10;
const SEVERAL: Actor = { tenant: 'default', issuer: 'rookery:platform', subject: 'several', actors: [] };
const OTHERS: RefusalEvent = { caller: SEVERAL, reason: 'More than can be told apart' };

/** Records what happens outside a task. A task's own rows are committed with its log. */
@Injectable()
export class AuditLog implements BeforeApplicationShutdown {
  private readonly logger = new Logger(AuditLog.name);
  private readonly repeats = new Map<string, { event: RefusalEvent; who: string; count: number }>();
  private readonly writing = new Set<Promise<void>>();
  private others = 0;
  private window?: NodeJS.Timeout;

  constructor(private readonly repository: AuditRepository) {}

  /** Given the transaction that makes a change, the row is committed with it. */
  record({ caller, tenant = caller.tenant, detail, ...event }: AuditEvent, transaction?: EntityManager): Promise<void> {
    const { issuer, subject, actors, traceId } = caller;
    const row = { traceId, ...event, tenant, issuer, subject, actors: actors.join(' ') };
    return this.repository.insert({ ...row, detail: detail && JSON.stringify(detail) }, transaction);
  }

  /**
   * The first refusal of each caller, agent and reason in a minute gets a row, and its repeats are counted in a
   * second. The kinds are bounded too, so a flood adds about a hundred rows a minute at most.
   */
  refused(event: RefusalEvent): void {
    this.window ??= setTimeout(() => this.closeWindow(), WINDOW_MS).unref();
    const who = JSON.stringify([event.caller.tenant, event.caller.issuer, event.caller.subject]);
    const kind = `${who} ${event.agent} ${event.reason}`;
    const seen = this.repeats.get(kind);
    if (seen) seen.count++;
    else if (this.hasRoomFor(who)) {
      this.repeats.set(kind, { event, who, count: 0 });
      this.write('request.refused', event);
    } else this.others++;
  }

  async beforeApplicationShutdown(): Promise<void> {
    this.closeWindow();
    await Promise.all(this.writing);
  }

  private hasRoomFor(who: string): boolean {
    const kinds = [...this.repeats.values()];
    return kinds.length < KINDS_PER_WINDOW && kinds.filter((kind) => kind.who === who).length < KINDS_PER_CALLER;
  }

  private closeWindow(): void {
    for (const { event, count } of [...this.repeats.values(), { event: OTHERS, count: this.others }]) {
      const { caller, agent, reason } = event;
      if (count > 0) this.write('refusals.counted', { caller, agent, reason, detail: { count } });
    }
    this.repeats.clear();
    this.others = 0;
    clearTimeout(this.window);
    this.window = undefined;
  }

  private write(action: string, { reason, detail, ...event }: RefusalEvent): void {
    const written = this.record({ ...event, action, detail: { reason, ...detail } })
      .catch((error: unknown) => this.logger.warn(`A refusal could not be recorded: ${String(error)}`))
      .finally(() => this.writing.delete(written));
    this.writing.add(written);
  }
}
