import { Injectable } from '@nestjs/common';
import { Database } from '../database/database.js';
import { RESERVE_BUDGET, SETTLE_USAGE } from '../spending/spending.sql.js';

/** Whom a call of a model is charged to. */
export interface Payer {
  tenant: string;
  issuer: string;
  subject: string;
  agent: string;
  /** Unset for a call outside any task. `runId` is the task at the top of the tree. */
  task?: { id: string; runId: string; fence: number };
}

/** The most that a call can use. Prices are per token, and unset for a model that has none. */
export interface ReservationRequest {
  inputTokens: number;
  outputTokens: number;
  inputPrice?: string;
  outputPrice?: string;
  timeoutMs: number;
}

export type Reservation =
  | { outcome: 'unlimited' }
  /** `budget` is the one that cut `output` short, if any did. */
  | { outcome: 'reserved'; budget: string | null; output: number }
  | { outcome: 'exceeded' | 'unpriced' | 'wait'; budget: string };

export const USAGE_CHANNEL = 'model_usage';

/** The writes around one call of a model. */
@Injectable()
export class SpendingRepository {
  private announced = false;

  constructor(private readonly database: Database) {}

  async reserve(id: string, { tenant, subject, agent, task }: Payer, most: ReservationRequest): Promise<Reservation> {
    const { inputTokens, outputTokens, inputPrice, outputPrice, timeoutMs } = most;
    const [reservation] = await this.database.query<Reservation>(
      `SELECT * FROM ${RESERVE_BUDGET.name}($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12)`,
      // prettier-ignore
      [
        id, tenant, subject, agent, task?.id, task?.runId, task?.fence,
        inputTokens, outputTokens, inputPrice, outputPrice, timeoutMs,
      ],
    );
    return reservation!;
  }

  async settle(
    id: string,
    { tenant, issuer, subject, agent, task }: Payer,
    {
      model,
      inputTokens,
      outputTokens,
      cost,
    }: { model: string; inputTokens: number; outputTokens: number; cost?: string },
  ): Promise<void> {
    const values = [id, tenant, issuer, subject, agent, task?.id, task?.runId, model, inputTokens, outputTokens, cost];
    do await this.database.query(`SELECT ${SETTLE_USAGE.name}($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11)`, values);
    while (!(await this.flush(id)));
    if (this.announced) return;
    await this.database.notify(USAGE_CHANNEL);
    this.announced = true;
  }

  async release(id: string): Promise<void> {
    await this.database.query('DELETE FROM rookery.budget_reservations WHERE id = $1', [id]);
  }

  /** Says whether the usage is there, and then it is durable: the commit of a row's lock flushes all that came before. */
  private async flush(id: string): Promise<boolean> {
    return (await this.database.query('SELECT FROM rookery.model_usage WHERE id = $1 FOR KEY SHARE', [id])).length > 0;
  }
}
