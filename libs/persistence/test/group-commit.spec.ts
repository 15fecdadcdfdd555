import { randomUUID } from 'node:crypto';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { createTestDatabase } from 'rookery/testing';
import { afterAll, beforeAll, expect, it, vi } from 'vitest';
import { LARGE_WORK_BYTES } from '#capacity';
import { Database } from '../src/database/database.js';

let store, replicas, database;
beforeAll(async () => {
  store = await createTestDatabase();
  const settings = { DATABASE_URL: store.url, DATABASE_POOL_SIZE: 3, CONNECT_TIMEOUT: 20_000 };
  replicas = await Promise.all([1, 2, 3, 4].map(() => Database.open(settings)));
  [database] = replicas;
});
afterAll(async () => {
  await Promise.all(replicas.map((replica) => replica.close()));
  await store.drop();
});

const user = { owner: randomUUID(), tenant: 't', issuer: 'i', subject: 's', actor: '' };
const opening = ({ id = randomUUID(), contextId = 'c', messageKey } = {}) => ({
  kind: 'opening',
  id,
  task: { id, agent: 'a', skill: 's', contextId, hidden: false, traceId: 't', ...user },
  state: 'working',
  at: new Date().toISOString(),
  messageKey,
  body: '{}',
  actors: '',
  audit: [{ action: 'opened' }],
});
const append = (id, fields) => ({
  kind: 'append',
  id,
  lease: 'keep',
  entries: [{ type: 'step', body: '{}' }],
  actors: '',
  audit: [{ action: 'appended' }],
  ...fields,
});
const auditOf = async (id) =>
  (await database.query('SELECT action FROM rookery.audit_logs WHERE task_id = $1 ORDER BY id', [id])).map(
    ({ action }) => action,
  );

it('migrates once when replicas start together', async () => {
  expect(await database.query('SELECT name FROM rookery.migrations GROUP BY name HAVING count(*) > 1')).toEqual([]);
});

it('commits writes that arrive together in one transaction', async () => {
  const writes = Array.from({ length: 50 }, () => opening({ contextId: 'together' }));
  await Promise.all(writes.map((write) => database.commits.commit(write)));
  expect(
    await database.query(`SELECT DISTINCT xmin::text FROM rookery.tasks WHERE context_id = 'together'`),
  ).toHaveLength(1);
});

it('fails a bad write alone', async () => {
  const writes = Array.from({ length: 9 }, (_, n) => opening(n === 4 ? { contextId: '\0' } : {}));
  const outcomes = await Promise.allSettled(writes.map((write) => database.commits.commit(write)));
  expect(outcomes.map(({ value }) => value)).toEqual([1, 1, 1, 1, undefined, 1, 1, 1, 1]);
});

it('lets a batch through although one of its rows is locked', async () => {
  const [locked, free] = [opening(), opening()];
  await Promise.all([locked, free].map((write) => database.commits.commit(write)));
  await replicas[1].dataSource.transaction(async (manager) => {
    await manager.query('SELECT FROM rookery.tasks WHERE id = $1 FOR UPDATE', [locked.id]);
    const outcomes = await Promise.allSettled([locked, free].map(({ id }) => database.commits.commit(append(id))));
    expect(outcomes.map(({ status }) => status)).toEqual(['rejected', 'fulfilled']);
  });
});

it('keeps the writes of a locked row out of later batches, and commits them once it is free', async () => {
  const [locked, free] = [opening(), opening()];
  const commit = ({ id }) => database.commits.commit(append(id));
  await Promise.all([locked, free].map((write) => database.commits.commit(write)));
  let pending: Promise<unknown> | undefined;
  await replicas[1].dataSource.transaction(async (manager) => {
    await manager.query('SELECT FROM rookery.tasks WHERE id = $1 FOR UPDATE', [locked.id]);
    await expect(commit(locked)).rejects.toThrow(/locks the task's row/);
    const batches = vi.spyOn(database.reserved, 'connect');
    pending = commit(locked).catch(() => commit(locked));
    expect(await commit(free)).toBe(2);
    expect(batches).toHaveBeenCalledOnce();
  });
  expect(await pending).toBe(2);
});

it('stores text as it is, whatever it means in an array', async () => {
  const texts = ['', 'NULL', '"', '\\', '\\"', 'a,b', '},{', ' two\nlines ', '$&', '你好'];
  const writes = texts.map((contextId) => opening({ contextId }));
  await Promise.all(writes.map((write) => database.commits.commit(write)));
  const rows = await database.query(
    'SELECT context_id FROM rookery.tasks JOIN unnest($1::uuid[]) WITH ORDINALITY u(id, n) USING (id) ORDER BY n',
    [writes.map(({ id }) => id)],
  );
  expect(rows.map((row) => row.context_id)).toEqual(texts);
});

it('leaves no trace of a write that is fenced, repeated, or too late', async () => {
  const task = opening({ messageKey: randomUUID() });
  const commit = (write) => database.commits.commit(write);
  await commit(task);
  const duplicate = opening({ messageKey: task.messageKey });
  expect(await commit(duplicate)).toBeUndefined();
  expect(await commit(append(task.id, { expected: { fence: 0, seq: 1 } }))).toBeUndefined();
  expect(await commit(append(task.id, { expected: { fence: 1, seq: 1 } }))).toBe(2);
  expect(await commit(append(task.id, { expected: { fence: 1, seq: 1 } }))).toBeUndefined();
  expect(await commit(append(task.id, { state: 'canceled', lease: 'end' }))).toBe(3);
  expect(await commit(append(task.id, { expected: { fence: 1, seq: 3 } }))).toBeUndefined();
  expect([await auditOf(task.id), await auditOf(duplicate.id)]).toEqual([['opened', 'appended', 'appended'], []]);
});

it('does not deadlock when replicas write the same tasks in opposite orders', async () => {
  const tasks = Array.from({ length: 200 }, () => opening());
  await Promise.all(tasks.map((write) => database.commits.commit(write)));
  const heads = await Promise.all(
    replicas.flatMap((replica, n) =>
      (n % 2 ? tasks.toReversed() : tasks).map(({ id }) => replica.commits.commit(append(id))),
    ),
  );
  expect(heads.filter((head) => head === 5)).toHaveLength(200);
});

it('stores text that means something in an array or between lines as it was given', async () => {
  const texts = ['NULL', '', ' padded ', '{"a",b}', 'back\\slash\\', 'two\nlines\r', '\u2028😀'];
  const tasks = texts.map((text) => ({
    ...opening({ contextId: text }),
    audit: [{ action: text }, { action: text, detail: JSON.stringify(text) }],
  }));
  await Promise.all(tasks.map((write) => database.commits.commit(write)));
  const chunk = (text) => ({ type: 'artifact', artifactId: text, body: JSON.stringify(text) });
  await Promise.all(tasks.map(({ id }, n) => database.commits.commit(append(id, { entries: [chunk(texts[n])] }))));

  for (const [n, text] of texts.entries()) {
    const rows = await database.query(
      `SELECT context_id, artifact_id, body, action, detail FROM rookery.tasks t
       JOIN rookery.artifacts ON task_id = t.id JOIN rookery.audit_logs a USING (task_id) WHERE t.id = $1 ORDER BY a.id`,
      [tasks[n].id],
    );
    const stored = { context_id: text, artifact_id: text, body: JSON.stringify(text) };
    expect(rows).toEqual([
      { ...stored, action: text, detail: null },
      { ...stored, action: text, detail: JSON.stringify(text) },
      { ...stored, action: 'appended', detail: null },
    ]);
  }
});

it('holds no connection while a large write waits for its turn', async () => {
  const { commits, reserved } = database;
  const write = opening();
  await commits.commit(write);
  const large = () => append(write.id, { entries: [{ type: 'step', body: `"${'x'.repeat(LARGE_WORK_BYTES)}"` }] });
  // Writes to one task go in separate batches.
  const [first, second] = [commits.commit(large()), commits.commit(large())];
  await first;
  await nextTurn();
  const held = reserved.totalCount - reserved.idleCount;
  expect({ held, head: await second }).toEqual({ held: 0, head: 3 });
});
