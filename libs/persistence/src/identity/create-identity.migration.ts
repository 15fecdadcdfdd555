import type { MigrationInterface, QueryRunner } from 'typeorm';

export class CreateIdentity1798848000010 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      CREATE TABLE rookery.enrolments (
        name       text PRIMARY KEY,
        statement  text NOT NULL,
        signature  text NOT NULL,
        declared   boolean NOT NULL,
        updated_at timestamptz NOT NULL DEFAULT now(),
        revoked_at timestamptz
      );

      CREATE TABLE rookery.signing_keys (
        id         text PRIMARY KEY,
        statement  text NOT NULL,
        signature  text NOT NULL,
        sealed     text NOT NULL,
        created_at timestamptz NOT NULL DEFAULT now(),
        expires_at timestamptz
      );
      CREATE UNIQUE INDEX signing_keys_one_signs ON rookery.signing_keys ((true)) WHERE expires_at IS NULL;

      CREATE TABLE rookery.clients (
        id          text PRIMARY KEY,
        name        text NOT NULL,
        tenant      text NOT NULL,
        scopes      text[] NOT NULL,
        secret_hash text NOT NULL,
        created_at  timestamptz NOT NULL DEFAULT now(),
        revoked_at  timestamptz
      );
    `);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('DROP TABLE rookery.clients, rookery.signing_keys, rookery.enrolments');
  }
}
