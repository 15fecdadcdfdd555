import { EventEmitter, once } from 'node:events';
import pLimit, { type LimitFunction } from 'p-limit';
import { v7 as uuidv7 } from 'uuid';
import { TaskFailure } from '#agent';
import type { Settings } from '#config';
import { type Payer, type Reservation, type SpendingRepository, throughOutage } from '#persistence';
import type { Metrics } from '#telemetry';
import type { Answer } from '../contract/answer.js';
import { costOf, highestPrices, priceOf } from './prices.js';

/** The most that a call can use, and how long it can take. */
export interface Claim {
  model: string;
  inputTokens: number;
  outputTokens: number;
  timeoutMs: number;
  signal?: AbortSignal;
}

/** Leave to make one call. */
export interface Grant {
  /** Set if a budget covers the call: the longest answer that was reserved. */
  outputTokens?: number;
  /** Set if that is less than was claimed: what to throw for an answer that it cuts off. */
  shortfall?: () => TaskFailure;
  /** Without usage, the call cost nothing. */
  settle(usage?: Answer['usage']): Promise<void>;
}

/** How soon a waiting call notices that another replica has settled. */
const POLL_MS = 50;
/** How long a settlement waits for the database. A reservation outlasts its call by as much. */
const SETTLING_MS = 60_000;

/** Reserves budget before each call of a model, and records its usage after it. */
export class Ledger {
  private readonly settlements = new EventEmitter().setMaxListeners(0);
  /** The calls that wait for each budget. Only the first asks the database. */
  private readonly queues = new Map<string, LimitFunction>();

  constructor(
    private readonly repository: SpendingRepository,
    private readonly settings: Settings,
    private readonly metrics: Metrics,
  ) {}

  /** @throws TaskFailure with the code `budget_exceeded`. */
  async reserve(payer: Payer, claim: Claim): Promise<Grant> {
    const id = uuidv7();
    const { model, inputTokens, outputTokens, signal } = claim;
    const price = priceOf(this.settings, model);
    const most = {
      inputTokens,
      outputTokens,
      timeoutMs: claim.timeoutMs + SETTLING_MS,
      ...(price && highestPrices(price)),
    };
    const ask = () => patiently(claim.timeoutMs, () => this.repository.reserve(id, payer, most), signal);

    let reservation = await ask();
    if (reservation.outcome === 'wait') reservation = await this.queue(payer.tenant, reservation.budget, ask, signal);
    if (reservation.outcome === 'exceeded')
      throw this.refusal(payer, reservation.budget, 'has too little left for this call');
    if (reservation.outcome === 'unpriced')
      throw this.refusal(payer, reservation.budget, `is in money, and MODEL_PRICES has no price for ${model}`);

    const { output, budget } = reservation.outcome === 'reserved' ? reservation : {};
    return {
      outputTokens: output,
      shortfall: budget ? () => this.refusal(payer, budget, 'ran out before the answer was complete') : undefined,
      settle: async (usage) => {
        if (usage) await this.record(id, payer, model, usage);
        else if (output !== undefined) await patiently(SETTLING_MS, () => this.repository.release(id));
        this.settlements.emit(`of ${payer.tenant}`);
      },
    };
  }

  private async record(id: string, payer: Payer, model: string, usage: Answer['usage']): Promise<void> {
    const price = priceOf(this.settings, model);
    const cost = price && costOf(price, usage);
    if (cost) this.metrics.modelCost.inc({ model }, Number(cost));
    const used = {
      model,
      cost,
      inputTokens: usage.inputTokens.total ?? 0,
      outputTokens: usage.outputTokens.total ?? 0,
    };
    await patiently(SETTLING_MS, () => this.repository.settle(id, payer, used));
  }

  private async queue(tenant: string, budget: string, ask: () => Promise<Reservation>, signal?: AbortSignal) {
    const key = JSON.stringify([tenant, budget]);
    const queue = this.queues.get(key) ?? pLimit(1);
    this.queues.set(key, queue);
    return queue(async () => {
      try {
        for (;;) {
          signal?.throwIfAborted();
          const reservation = await ask();
          if (reservation.outcome !== 'wait') return reservation;
          await once(this.settlements, `of ${tenant}`, { signal: AbortSignal.timeout(POLL_MS) }).catch(() => {});
        }
      } finally {
        if (queue.pendingCount === 0) this.queues.delete(key);
      }
    });
  }

  private refusal({ agent }: Payer, budget: string, why: string): TaskFailure {
    this.metrics.budgetRefusals.inc({ agent });
    return new TaskFailure(`The budget "${budget}" ${why}`, { code: 'budget_exceeded', budget });
  }
}

/** Tries a query through an outage of the database, for this long. */
function patiently<Value>(ms: number, query: () => Promise<Value>, signal?: AbortSignal): Promise<Value> {
  const waiter = {
    get signal() {
      const left = AbortSignal.timeout(Math.max(0, Math.ceil(deadline - performance.now())));
      return signal ? AbortSignal.any([signal, left]) : left;
    },
  };
  const deadline = performance.now() + ms;
  return throughOutage(waiter, query);
}
