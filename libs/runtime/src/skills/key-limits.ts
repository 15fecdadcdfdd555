import { setTimeout as sleep } from 'node:timers/promises';
import { Injectable, type OnApplicationBootstrap, type OnModuleDestroy } from '@nestjs/common';
import type { SkillConcurrency } from '#agent';
import { Settings } from '#config';
import { PeriodicJob, PermitRepository } from '#persistence';
import { isWaiting } from '#protocol';
import { AgentCatalog } from '../agents/agent-catalog.js';
import { type Execution, halt } from '../execution/execution.js';
import { keyOf } from '../log/keys.js';
import { RuntimeEvents } from '../log/runtime-events.js';

const SETTLING_POLL_MS = 20;

/** Enforces `@Skill({ concurrency })`. A task that is held back parks, and is woken when a permit is granted to it. */
@Injectable()
export class KeyLimits implements OnApplicationBootstrap, OnModuleDestroy {
  private readonly reclaiming: PeriodicJob;

  constructor(
    private readonly permits: PermitRepository,
    private readonly events: RuntimeEvents,
    private readonly settings: Settings,
    catalog: AgentCatalog,
  ) {
    this.reclaiming = new PeriodicJob('Reclaiming permits', settings.LEASE / 5, () =>
      permits.reclaim(catalog.names, settings.LEASE),
    );
  }

  /** Also with no limit declared: earlier code may have left tasks held back. */
  onApplicationBootstrap(): void {
    this.reclaiming.start();
  }

  onModuleDestroy(): Promise<void> {
    return this.reclaiming.stop();
  }

  /** Runs the skill's code under a permit. If there is none, the execution ends here. */
  async within<Result>(
    execution: Execution,
    { limit, key: keyFor }: SkillConcurrency,
    input: unknown,
    work: () => Promise<Result>,
  ): Promise<Result> {
    const { row } = execution.record;
    const given: unknown = keyFor ? keyFor(input, execution.caller) : '';
    if (typeof given !== 'string' && typeof given !== 'number')
      throw new TypeError(`The concurrency key of "${row.skill}" must be a string or a number, not ${typeof given}`);
    const key = keyOf(row.agent, row.skill, String(given));

    const granted = await execution.throughOutage(() =>
      this.permits.acquire(key, execution, limit, this.settings.LEASE),
    );
    if (!granted) {
      this.events.emit('heldBack', row);
      execution.end({ type: 'parking', children: [] });
      return halt();
    }

    let isRunning = !execution.ended;
    // What is not released here is reclaimed.
    execution.permitReleased = this.settled(execution, () => isRunning)
      .then(() => this.permits.release(key, execution, this.settings.LEASE))
      .catch(() => {});
    await execution.leaseHeld();
    try {
      return await work();
    } finally {
      isRunning = false;
    }
  }

  /** Resolves once the execution has ended and its code has stopped. Code that ignores its signal gets one lease. */
  private async settled(execution: Execution, isRunning: () => boolean): Promise<void> {
    const ending = await execution.ending;
    const isActing = (): boolean => execution.isActingBeside([]);
    if (typeof ending === 'object' && ending.type === 'parking') return;
    // A skill that waits for an answer or for a step never returns from there.
    const isHalted = isActing() || (typeof ending === 'object' && isWaiting(ending.state));
    const until = performance.now() + this.settings.LEASE;
    while ((isActing() || (!isHalted && isRunning())) && performance.now() < until)
      await sleep(SETTLING_POLL_MS, undefined, { ref: false });
  }
}
