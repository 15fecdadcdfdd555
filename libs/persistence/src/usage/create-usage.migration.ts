import type { MigrationInterface, QueryRunner } from 'typeorm';

/**
 * `model_usage` has a row for each call of a model, and outlives its task. `budget_periods` keeps what a budget has
 * spent in one day, month or run, so that a call need not add the rows up. A call under way has a row in
 * `budget_reservations`, which names no budget: it counts against whichever match it, also one saved meanwhile.
 */
export class CreateUsage1798934400700 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      CREATE TABLE rookery.model_usage (
        id            uuid PRIMARY KEY,
        at            timestamptz NOT NULL DEFAULT now(),
        tenant        text NOT NULL,
        issuer        text NOT NULL,
        subject       text NOT NULL,
        agent         text NOT NULL,
        task_id       uuid,
        run_id        uuid,
        model         text NOT NULL,
        input_tokens  bigint NOT NULL,
        output_tokens bigint NOT NULL,
        cost          numeric
      );
      CREATE INDEX model_usage_by_time ON rookery.model_usage (tenant, at);
      CREATE INDEX model_usage_by_run ON rookery.model_usage (run_id);
      CREATE INDEX model_usage_by_age ON rookery.model_usage USING brin (at);

      CREATE TABLE rookery.budgets (
        id      uuid PRIMARY KEY DEFAULT gen_random_uuid(),
        tenant  text NOT NULL,
        name    text COLLATE "C" NOT NULL,
        unit    text NOT NULL CHECK (unit IN ('tokens', 'cost')),
        amount  numeric NOT NULL,
        per     text NOT NULL CHECK (per IN ('run', 'day', 'month')),
        subject text,
        agent   text,
        UNIQUE (tenant, name)
      );

      CREATE TABLE rookery.budget_periods (
        budget_id uuid NOT NULL REFERENCES rookery.budgets ON DELETE CASCADE,
        period    text NOT NULL,
        spent     numeric NOT NULL,
        opened_at timestamptz NOT NULL DEFAULT now(),
        PRIMARY KEY (budget_id, period)
      );

      CREATE TABLE rookery.budget_reservations (
        id         uuid PRIMARY KEY,
        tenant     text NOT NULL,
        subject    text NOT NULL,
        agent      text NOT NULL,
        task_id    uuid,
        run_id     uuid,
        fence      integer,
        tokens     numeric NOT NULL,
        cost       numeric,
        expires_at timestamptz NOT NULL
      );
      CREATE INDEX budget_reservations_by_tenant ON rookery.budget_reservations (tenant);
    `);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query(
      'DROP TABLE rookery.budget_reservations, rookery.budget_periods, rookery.budgets, rookery.model_usage',
    );
  }
}
