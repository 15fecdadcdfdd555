import { AsyncLocalStorage } from 'node:async_hooks';
import { Injectable } from '@nestjs/common';
import { Settings } from '#config';
import { type Payer, SpendingRepository } from '#persistence';
import { Metrics } from '#telemetry';
import type { DurableTask } from '../contract/durable-task.js';
import { chatEndpoint, embeddingEndpoint } from '../vendors/endpoints.js';
import type { Claim, Grant, Ledger } from './ledger.js';

/** One payer's way to the ledger, with what a call needs of the app that makes it. */
export interface Meter {
  settings: Settings;
  metrics?: Metrics;
  /** Unset where nobody is charged. */
  reserve?: (claim: Claim) => Promise<Grant>;
}

const calling = new AsyncLocalStorage<{ task?: DurableTask; meter?: Meter }>();

/** The task whose code is calling. */
export function callingTask(): DurableTask | undefined {
  return calling.getStore()?.task;
}

/** The meter of this task, or else of whoever is calling. */
export function meterOf(task = callingTask()): Meter | undefined {
  return (task as { meter?: Meter } | undefined)?.meter ?? calling.getStore()?.meter;
}

/** Says who pays for the calls of this app's models. */
@Injectable()
export class Meters {
  private ledger?: Promise<Ledger>;
  private readonly hasModel: boolean;

  constructor(
    private readonly repository: SpendingRepository,
    private readonly settings: Settings,
    private readonly metrics: Metrics,
  ) {
    this.hasModel = Boolean(chatEndpoint(settings) ?? embeddingEndpoint(settings));
  }

  meterFor(payer: Payer): Meter {
    const { repository, settings, metrics } = this;
    const reserve = async (claim: Claim): Promise<Grant> => {
      // Loaded on first use, like the providers.
      this.ledger ??= import('./ledger.js').then(({ Ledger }) => new Ledger(repository, settings, metrics));
      return (await this.ledger).reserve(payer, claim);
    };
    return { settings, metrics, reserve };
  }

  /** An app with no model enters no context, since on Node 20 that slows every promise. */
  charging<Result>(task: DurableTask, work: () => Result): Result {
    return this.hasModel ? calling.run({ task }, work) : work();
  }

  /** The same for work outside any task, as in a controller. */
  chargingUser<Result>({ tenant, issuer, subject }: Omit<Payer, 'agent'>, agent: string, work: () => Result): Result {
    return this.hasModel ? calling.run({ meter: this.meterFor({ tenant, issuer, subject, agent }) }, work) : work();
  }
}
