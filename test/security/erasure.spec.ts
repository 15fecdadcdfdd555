import { Controller, Post } from '@nestjs/common';
import {
  Agent,
  type Caller,
  CurrentCaller,
  defineApp,
  eraseWithUser,
  RequireScopes,
  Skill,
  type TaskContext,
} from 'rookery';
import { eventually, startNetwork, type TestNetwork } from 'rookery/testing';
import { afterAll, beforeAll, expect, it, onTestFinished } from 'vitest';
import orchestrator from '../../apps/orchestrator/src/main.js';
import { gate } from '../support/gate.js';

const INSERT = 'INSERT INTO notes VALUES ($1, $2, $3)';
const write = ({ tenant, issuer, subject }: Caller) => network.database.query(INSERT, [tenant, issuer, subject]);
const lateWrites = new Map<string, () => Promise<unknown>>();

@Agent({ name: 'notes', description: 'Keeps notes' })
class Notes {
  @Skill({ id: 'note', description: 'Writes a note', effects: 'keyed' })
  async note(task: TaskContext) {
    await task.step('write', () => write(task.caller));
    return 'Noted';
  }

  @Skill({ id: 'late', description: 'Writes a note when the test says so, whatever its signal', effects: 'keyed' })
  async late(task: TaskContext) {
    const step = task.step('write', () => {
      const { open, opened } = gate();
      const written = opened.then(() => write(task.caller));
      lateWrites.set(task.caller.subject, () => (open(), written));
      return written;
    });
    step.catch(() => {});
    await eventually(() => lateWrites.has(task.caller.subject));
    if (task.text === 'failed') throw new Error('Gave up on the step');
    await step;
  }
}

@Controller('notes')
class NotesController {
  @Post()
  @RequireScopes('a2a')
  add(@CurrentCaller() caller: Caller) {
    return write(caller);
  }
}

let network: TestNetwork;

beforeAll(async () => {
  const notes = defineApp({ agents: [Notes], controllers: [NotesController] });
  network = await startNetwork({ apps: [orchestrator, notes], env: { LOG_LEVEL: 'silent' } });
  const runner = network.database.dataSource.createQueryRunner();
  await runner.query('CREATE TABLE notes (tenant text, issuer text, subject varchar(100))');
  await eraseWithUser(runner, 'notes');
  await runner.release();
});
afterAll(() => network.close());

const erase = (subject: string) => network.fetch('/api/v1/erasures', { body: { subject } });
const rowsOf = (subject: string) => network.database.query('SELECT * FROM notes WHERE subject = $1', [subject]);
const note = async (sub: string) =>
  network.send('notes', 'Rain', { skill: 'note', token: await network.token({ sub }) });

it.each(['working', 'canceled', 'failed'])('refuses the late write of a task that was %s', async (state) => {
  const token = await network.token({ sub: state });
  const { taskId: id } = await network.send('notes', state, { skill: 'late', token, returnImmediately: true });
  await eventually(() => lateWrites.has(state));
  if (state === 'canceled') await network.call('notes', 'CancelTask', { id }, { token });

  expect((await erase(state)).status).toBe(200);
  // A client that still polls has not returned.
  await expect(network.getTask('notes', id!, { token })).rejects.toThrow(/not found|no such|no task/i);
  await network.fetch(`/api/v1/runs/${id}`, { token });
  await expect(lateWrites.get(state)!()).rejects.toThrow(/just erased/);
  expect(await rowsOf(state)).toEqual([]);
  expect((await note('bystander')).text).toBe('Noted');
});

it('reports no success while a write of theirs is uncommitted', async () => {
  await note('open');
  const [row] = await rowsOf('open');
  const writer = network.database.dataSource.createQueryRunner();
  onTestFinished(() => writer.release());
  await writer.startTransaction();
  await writer.query(INSERT, Object.values(row as object));
  const { status } = await erase('open');
  await writer.commitTransaction();

  expect(status).toBe(503);
  expect(await (await erase('open')).json()).toEqual({ erased: 1, rows: 2, remaining: 0 });
});

it('reports no success while a task remains', async () => {
  await note('held');
  // As a task is left when it has children to cancel, and its app is down.
  await network.database.query(`UPDATE rookery.tasks SET lease_until = now() + '1h' WHERE subject = 'held'`);
  const response = await erase('held');
  expect(response.status).toBe(409);
  expect(await response.text()).toContain('1 task(s) are still ending');
});

it.each([
  ['a task', (sub: string) => note(sub)],
  [
    "an app's own route",
    async (sub: string) =>
      network.json('/notes', { url: network.app('notes').url, body: {}, token: await network.token({ sub }) }),
  ],
])('lets an erased user return through %s, and be erased again', async (sub, comeBack) => {
  await note(sub);
  expect((await erase(sub)).status).toBe(200);
  await comeBack(sub);
  expect(await rowsOf(sub)).toHaveLength(1);
  expect(await (await erase(sub)).json()).toMatchObject({ rows: 1 });
});
