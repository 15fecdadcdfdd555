import { once } from 'node:events';
import { cpSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, describe, expect, it } from 'vitest';
import { freePorts } from '#local';
import { createTestDatabase } from '#testing';
import { CommandGroup } from '../src/command-group.js';
import { createProgram } from '../src/commands/program.js';
import { layOut } from '../src/layout.js';
import { Invocation, run } from './cli.js';

const scratch = mkdtempSync(join(tmpdir(), 'rookery-cli-'));
const newFolder = () => mkdtempSync(join(scratch, 'case-'));
afterAll(() => rmSync(scratch, { recursive: true }));

describe.concurrent('with no network running', () => {
  it.each([
    [['up', '--apps', 'sinus'], 2, 'There is no app "sinus". The apps are: orchestrator, '],
    [['up', '--port', '65500'], 2, '--port must be 1 to'],
    [['token', '--ttl', '60'], 2, 'expected a duration with a unit'],
    [['token', '--sub', ''], 2, '--sub is empty'],
    [['token'], 1, 'Start one with `rookery up`'],
    [['new', 'My Agent'], 2, 'lower-case letters'],
    [['new', 'echo'], 2, 'already uses the name'],
    [['deploy', 'init'], 2, 'package.json lists its apps'],
    [['agnets'], 2, 'Did you mean agents?'],
    [['tasks', 'lst', '--json'], 2, 'Did you mean list?'],
    [['enrol', 'revok', 'crm'], 2, 'Did you mean revoke?'],
    [['tasks', '--stat', 'failed'], 2, 'Did you mean --state?'],
  ])('rookery %j exits with %i and says what to do', async (args, code, advice) => {
    const outcome = await run(newFolder(), args);
    expect(outcome).toEqual({ code, stdout: '', stderr: expect.stringContaining(advice) });
    expect(outcome.stderr).not.toMatch(/^\s+at /m);
  });

  it('names a bad setting of .env, and never its value', async () => {
    const folder = newFolder();
    writeFileSync(join(folder, '.env'), '\ufeffMODEL_BASE_URL=hunter2\r\n');
    const { code, stderr } = await run(folder, ['up']);
    expect([code, stderr.includes('MODEL_BASE_URL'), stderr.includes('hunter2')]).toEqual([2, true, false]);
  });

  it('tells that a URL cannot be reached', async () => {
    const url = `http://127.0.0.1:${(await freePorts(1))[0]}`;
    const outcome = await run(newFolder(), ['ask', '--url', url, 'hi'], { env: { ROOKERY_TOKEN: 'a.b.c' } });
    expect(outcome).toMatchObject({ code: 4, stderr: expect.stringContaining(`Cannot reach ${url} (ECONNREFUSED)`) });
  });

  it('names a home that cannot be made, without a stack', async () => {
    const folder = newFolder();
    writeFileSync(join(folder, 'file'), '');
    const { code, stderr } = await run(folder, ['up'], { env: { ROOKERY_HOME: 'file/home' } });
    expect([code, stderr]).toEqual([1, expect.stringMatching(/^error: .*file\/home'\n$/)]);
  });

  it('leaves a chat on a second Ctrl-C, when the server does not answer', async (test) => {
    const [port] = await freePorts(1);
    const silent = createServer((socket) => socket.resume()).listen(port, '127.0.0.1');
    const chat = new Invocation(newFolder(), ['chat', '--url', `http://127.0.0.1:${port}`], { ROOKERY_TOKEN: 'a.b.c' });
    chat.child.stdin.write('Hello\n');
    await once(silent, 'connection');
    const presses = setInterval(() => chat.child.kill('SIGINT'), 600);
    test.onTestFinished(() => {
      clearInterval(presses);
      chat.child.kill('SIGKILL');
      silent.close();
    });
    expect((await chat.outcome).code).toBe(130);
  });

  it('migrates the database at DATABASE_URL', async () => {
    const database = await createTestDatabase();
    const outcome = await run(newFolder(), ['migrate'], { env: { DATABASE_URL: database.url } }).finally(database.drop);
    expect(outcome).toMatchObject({ code: 0, stdout: expect.stringContaining('up to date') });
  });

  it("creates an app in Rookery's repository, and never overwrites one", async () => {
    const checkout = newFolder();
    for (const path of ['apps/orchestrator', 'libs/a2a']) mkdirSync(join(checkout, path), { recursive: true });
    cpSync('nest-cli.json', join(checkout, 'nest-cli.json'));
    expect((await run(checkout, ['new', 'order-status'])).code).toBe(0);

    const read = (file: string) => readFileSync(join(checkout, file), 'utf8');
    expect(read('apps/agents/order-status/src/order-status.agent.ts')).toContain('class OrderStatusAgent');
    expect(JSON.parse(read('nest-cli.json'))).toMatchObject({
      projects: { 'order-status': { root: 'apps/agents/order-status' } },
    });
    expect(await run(checkout, ['new', 'order-status'])).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('already exists'),
    });
  });
});

it('starts every agent by default but those for tests, each on the same ports whichever others run', () => {
  const { apps } = layOut(8000);
  const deployed = readdirSync('apps/agents').filter((name) => name !== 'probe' && name !== 'conformance');
  expect(apps.map(({ name }) => name).sort()).toEqual(['orchestrator', ...deployed].sort());
  expect(apps).toEqual(expect.arrayContaining([...layOut(8000, ['tangent']).apps]));
});

it('has examples in the help of every command', () => {
  const withoutExamples = createProgram().commands.filter((command) => {
    let help = '';
    command.configureOutput({ writeOut: (text) => (help += text) }).outputHelp();
    return !help.includes('Examples:');
  });
  expect(withoutExamples.map((command) => command.name())).toEqual([]);
});

it('takes an unknown word after any group of commands for a mistyped command', () => {
  const groups = createProgram().commands.filter(({ commands }) => commands.length > 0);
  expect(groups.filter((group) => !(group instanceof CommandGroup)).map((group) => group.name())).toEqual([]);
});

it('lists every app in nest-cli.json', () => {
  const { projects } = JSON.parse(readFileSync('nest-cli.json', 'utf8')) as {
    projects: Record<string, { type: string }>;
  };
  const apps = Object.keys(projects).filter((name) => projects[name]!.type === 'application');
  expect(apps.sort()).toEqual(['cli', 'orchestrator', ...readdirSync('apps/agents')].sort());
});
