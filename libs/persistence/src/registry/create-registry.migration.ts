import type { MigrationInterface, QueryRunner } from 'typeorm';

export class CreateRegistry1798848000030 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      CREATE TABLE rookery.agents (
        tenant text NOT NULL,
        name text NOT NULL,
        app text,
        enabled boolean NOT NULL DEFAULT true,
        scopes text[] NOT NULL DEFAULT '{}',
        timeout_ms integer,
        effects text,
        fallback_for text,
        weights jsonb,
        PRIMARY KEY (tenant, name)
      );
      CREATE TABLE rookery.agent_instances (
        tenant text NOT NULL,
        agent text NOT NULL,
        card_url text NOT NULL,
        public_card_url text NOT NULL,
        url text NOT NULL,
        source text NOT NULL,
        boot text NOT NULL,
        profile text NOT NULL,
        digest text NOT NULL,
        access text,
        state text NOT NULL,
        problem text,
        joined_at timestamptz NOT NULL DEFAULT now(),
        seen_at timestamptz NOT NULL DEFAULT now(),
        checked_at timestamptz NOT NULL DEFAULT now(),
        PRIMARY KEY (tenant, agent, card_url),
        FOREIGN KEY (tenant, agent) REFERENCES rookery.agents ON DELETE CASCADE
      );
      CREATE TABLE rookery.registry_revision (revision bigint NOT NULL);
      INSERT INTO rookery.registry_revision VALUES (0)`);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('DROP TABLE rookery.registry_revision, rookery.agent_instances, rookery.agents');
  }
}
