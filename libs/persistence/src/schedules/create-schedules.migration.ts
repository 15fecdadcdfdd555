import type { MigrationInterface, QueryRunner } from 'typeorm';

/** `next_at` is the nominal time of a schedule's next run, and `claim_at` when a replica may next take it up. */
export class CreateSchedules1798934400020 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      CREATE TABLE rookery.schedules (
        id         uuid PRIMARY KEY DEFAULT gen_random_uuid(),
        tenant     text NOT NULL,
        name       text COLLATE "C" NOT NULL,
        issuer     text NOT NULL,
        subject    text NOT NULL,
        scopes     text[] NOT NULL,
        definition text NOT NULL,
        next_at    timestamptz,
        claim_at   timestamptz,
        last_run   uuid,
        updated_at timestamptz(3) NOT NULL,
        UNIQUE (tenant, name)
      );
      CREATE INDEX schedules_to_claim ON rookery.schedules (claim_at) WHERE claim_at IS NOT NULL;

      CREATE TABLE rookery.schedule_firings (
        schedule_id  uuid NOT NULL REFERENCES rookery.schedules ON DELETE CASCADE,
        scheduled_at timestamptz NOT NULL,
        outcome      text NOT NULL,
        task_id      uuid,
        reason       text,
        PRIMARY KEY (schedule_id, scheduled_at)
      );
    `);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('DROP TABLE rookery.schedule_firings, rookery.schedules');
  }
}
