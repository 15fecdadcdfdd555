import { Logger } from '@nestjs/common';
import { afterAll, beforeAll, beforeEach, describe, expect, it, vi } from 'vitest';
import { generateSecret, Keyring, platformCaller, sealKeysOf } from '#auth';
import { loadSettings } from '#config';
import { AuditRepository, Database, SealRepository } from '#persistence';
import { createTestDatabase, eventually, type TestDatabase } from '#testing';
import { AuditLog } from '../src/audit-log.js';
import { AuditRetention } from '../src/audit-retention.js';
import { AuditSealer } from '../src/audit-sealer.js';
import { ChainVerifier } from '../src/chain-verifier.js';

const [key, nextKey] = [generateSecret(), generateSecret()];
let store: TestDatabase;
let database: Database;
let seals: SealRepository;
let sealer: AuditSealer;

const settingsWith = (AUTH_DATA_KEY: string, env = {}) =>
  loadSettings({ DATABASE_URL: store.url, AUTH_ROOT_KEY: generateSecret(), AUTH_DATA_KEY, ...env });
const sealerWith = (dataKey: string) => new AuditSealer(seals, sealKeysOf(new Keyring(settingsWith(dataKey))));
const verify = (heads?: string[], keys = [key]) =>
  new ChainVerifier(seals, sealKeysOf({ dataKeys: keys })).verify(heads);
const messages = async (heads?: string[]) => (await verify(heads)).findings.map(({ message }) => message);
const tamper = (sql: string) => database.query(`SET LOCAL session_replication_role = replica; ${sql}`);
const insert = (id: number | 'DEFAULT') => `
  INSERT INTO rookery.audit_logs (id, action, tenant, issuer, subject) OVERRIDING SYSTEM VALUE VALUES (${id}, 'a', 't', 'i', 's')`;
const append = (rows: number) =>
  database.query(
    `INSERT INTO rookery.audit_logs (action, tenant, issuer, subject, detail)
     SELECT 'task.accepted', 'acme', 'rookery', 'ann', '{"n":' || n || '}' FROM generate_series(1, $1::integer) n`,
    [rows],
  );

beforeAll(async () => {
  Logger.overrideLogger(false);
  store = await createTestDatabase();
  database = await Database.open(loadSettings({ DATABASE_URL: store.url }));
  seals = new SealRepository(database);
});

/** Three seals, of the rows 1 to 10, 12 to 21 and 23 to 32. Ids 11 and 22 were rolled back. */
beforeEach(async () => {
  await tamper('TRUNCATE rookery.audit_logs, rookery.audit_seals, rookery.audit_start RESTART IDENTITY');
  sealer = sealerWith(key);
  for (let seal = 0; seal < 3; seal++) {
    await append(10);
    await database.query(`SELECT nextval('rookery.audit_logs_id_seq')`);
    await sealer.seal();
  }
});

afterAll(async () => {
  await database.close();
  await store.drop();
});

describe('the audit chain', () => {
  it('is intact as written, gaps in its ids and an unsealed end included', async () => {
    await append(2);
    expect(await verify()).toMatchObject({ intact: true, seals: 3, rows: 30, unsealed: 2 });
  });

  it.each([
    'UPDATE rookery.audit_logs SET agent = NULL',
    'DELETE FROM rookery.audit_logs',
    'TRUNCATE rookery.audit_seals',
  ])('refuses %s', (sql) => expect(database.query(sql)).rejects.toThrow(/append-only/));

  it('notices an edit of any column', async () => {
    const columns = await database.query<{ name: string; type: string }>(
      `SELECT column_name AS name, udt_name AS type FROM information_schema.columns
       WHERE table_name = 'audit_logs' AND column_name <> 'id'`,
    );
    const edits: Record<string, string> = { timestamptz: `at + interval '1 microsecond'`, uuid: 'gen_random_uuid()' };
    for (const [n, { name, type }] of columns.entries()) {
      const value = edits[type] ?? `coalesce(${name} || ' ', '')`;
      await tamper(`UPDATE rookery.audit_logs SET ${name} = ${value} WHERE id = ${12 + n}`);
    }
    expect(await messages()).toEqual(columns.map((_, n) => `Row ${12 + n} was edited`));
  });

  it.each([
    ['DELETE FROM rookery.audit_logs WHERE id = 1', 'Row 1 was removed'],
    ['DELETE FROM rookery.audit_logs WHERE id = 32', 'Row 32 was removed'],
    [insert(11), 'Row 11 was inserted'],
    [insert(-4), 'Row -4 was inserted'],
    [insert(9000), 'Row 9000 was inserted'],
    [
      'DELETE FROM rookery.audit_seals WHERE seq = 2; DELETE FROM rookery.audit_logs WHERE id BETWEEN 12 AND 21',
      'Seals 2 to 2 were removed; they covered the rows after 10, up to 21',
    ],
  ])('names the place of: %s', async (sql, message) => {
    await tamper(sql);
    await append(1);
    await sealer.seal();
    expect(await messages()).toEqual([message]);
  });

  it('cannot be mended without the key', async () => {
    await tamper(
      `UPDATE rookery.audit_logs SET subject = 'bob' WHERE id = 25; DELETE FROM rookery.audit_seals WHERE seq = 3`,
    );
    await sealerWith(nextKey).seal();
    expect(await messages()).toEqual([expect.stringMatching(/^Seal 3, of the rows after 21 up to 32, was altered/)]);
  });

  it('shows a removed end to a head from the logs, and by itself once a running replica seals again', async () => {
    const heads = [(await verify()).head as string];
    await tamper('DELETE FROM rookery.audit_seals WHERE seq = 3; DELETE FROM rookery.audit_logs WHERE id > 21');
    expect(await messages()).toEqual([]);
    expect(await messages(heads)).toEqual([expect.stringMatching(/^Seal 3 is gone/)]);
    await append(1);
    await sealer.seal();
    expect(await messages()).toEqual([expect.stringMatching(/^Seals 3 to 3 were removed/)]);
  });

  it('logs its head', async () => {
    const log = vi.spyOn(Logger.prototype, 'log');
    await sealer.beforeApplicationShutdown();
    expect(log).toHaveBeenCalledWith(`Audit log sealed up to row 32, head ${(await verify()).head}`);
  });

  it('waits for a row that took its id earlier but commits later', async () => {
    const writers = vi.spyOn(seals, 'writers');
    let sealing: Promise<void> | undefined;
    await database.dataSource.transaction(async (transaction) => {
      await new AuditLog(new AuditRepository(database)).record(
        { action: 'slow', caller: platformCaller('x') },
        transaction,
      );
      await append(1);
      sealing = sealer.seal();
      await vi.waitFor(() => expect(writers.mock.calls.length).toBeGreaterThan(2), { timeout: 4000 });
    });
    await sealing;
    expect(await verify()).toMatchObject({ intact: true, rows: 32, unsealed: 0 });
  });

  it('stays whole when replicas write and seal at once, and takes a backlog in several seals', async () => {
    await append(25_000);
    const replica = async (own: AuditSealer) => {
      for (let round = 0; round < 10; round++) await Promise.all([append(7), own.seal(), append(3)]);
    };
    await Promise.all([sealer, sealerWith(key), sealerWith(key)].map(replica));
    await sealer.seal();
    expect(await verify()).toMatchObject({ intact: true, rows: 25_330, unsealed: 0 });
  });

  it('outlasts a rotation of its key', async () => {
    await append(1);
    await sealerWith(`${nextKey},${key}`).seal();
    expect(await verify([], [nextKey, key])).toMatchObject({ intact: true, seals: 4 });
  });
});

describe('retention', () => {
  const retentionOf = (RETAIN_AUDIT: string) => {
    const settings = settingsWith(key, { RETAIN_AUDIT });
    return new AuditRetention(seals, settings, sealKeysOf(new Keyring(settings)));
  };

  it('prunes all but the newest seal, and leaves a chain that verifies and goes on', async () => {
    const oldHead = `1:${(await seals.find(1))?.signature}`;
    const retention = retentionOf('10ms');
    retention.onApplicationBootstrap();
    await eventually(async () => expect(await seals.countAfter('0')).toBe(10));
    await retention.beforeApplicationShutdown();
    await append(1);
    await sealer.seal();
    expect(await verify([oldHead])).toMatchObject({ intact: true, seals: 2, rows: 11, prunedUpTo: '21' });
    await tamper(insert(5));
    expect(await messages()).toEqual(['Row 5 was inserted']);
  });

  it('cannot be hastened by backdating a seal', async () => {
    await tamper(`UPDATE rookery.audit_seals SET sealed_at = '2000-01-01'`);
    await retentionOf('1h').prune(3_600_000);
    expect(await seals.countAfter('0')).toBe(30);
  });

  it('cannot be imitated', async () => {
    await tamper(`
      INSERT INTO rookery.audit_start SELECT true, seq, last_id, signature, signature FROM rookery.audit_seals WHERE seq = 1;
      DELETE FROM rookery.audit_seals WHERE seq = 1; DELETE FROM rookery.audit_logs WHERE id <= 10`);
    expect(await messages()).toEqual([expect.stringMatching(/^Seals 1 to 1 were removed/)]);
  });
});
