import { once } from 'node:events';
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { decodeJwt } from 'jose';
import pg from 'pg';
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import type { Agent, Run, TaskSummary } from '#api';
import { busyPorts, freePorts, type NetworkAddresses } from '#local';
import { eventually } from '#testing';
import { Invocation, run } from './cli.js';

const folder = mkdtempSync(join(tmpdir(), 'rookery-cli-'));
const networkFile = join(folder, '.rookery/network.json');
let ports: [number, ...number[]];
let network: Invocation;

const rookery = (...args: string[]) => run(folder, args);
const json = async <Value>(...args: string[]) => JSON.parse((await rookery(...args, '--json')).stdout) as Value;
const up = () => new Invocation(folder, ['up', '--port', String(ports[0]), '--apps', 'sine, echo,probe']);

function save(name: string, content: string | Buffer): string {
  writeFileSync(join(folder, name), content);
  return name;
}

beforeAll(async () => {
  ports = await freePorts(100);
  await (network = up()).says('Rookery is up');
});

afterAll(async () => {
  await network.stop();
  rmSync(folder, { recursive: true });
});

describe('rookery routing eval', () => {
  it('scores a CSV, and lists the confusions', async () => {
    const rows = '\uFEFFText;Skill\r\n"sine of 1; thanks";sine/compute_sine\r\nsin(2);echo\r\nOrder a pizza;\r\n';
    expect(await json('routing', 'eval', save('requests.csv', rows))).toEqual({
      top1: { right: 1, of: 2 },
      inScope: { right: 1, of: 2 },
      outOfScope: { right: 1, of: 1 },
      confusions: [{ expected: 'echo', got: ['sine/compute_sine'], texts: ['sin(2)'] }],
    });
  });

  it('names the line of a mistake', async () => {
    const file = save('requests.jsonl', '{"text": "sin(2)", "skill": null}\n\n{"text": "sin(2)"}\n');
    expect((await rookery('routing', 'eval', file)).stderr).toContain('line 3 needs a skill');
  });
});

describe('rookery up', () => {
  it('says where things are, to people and to scripts', () => {
    const url = `http://127.0.0.1:${ports[0]}`;
    const addresses = JSON.parse(readFileSync(networkFile, 'utf8')) as NetworkAddresses;
    expect(addresses).toMatchObject({ url, apps: { echo: { url: `http://127.0.0.1:${ports[3]}` } } });
    expect(Object.keys(addresses.apps)).toEqual(['orchestrator', 'echo', 'probe', 'sine']);
    expect(statSync(networkFile).mode & 0o777).toBe(0o600);
    expect(network.seen.stdout).toContain(`${url}/docs`);
    expect(network.seen.stdout).toContain(`echo :${ports[3]}`);
    expect(network.seen.stdout).toContain('npx rookery token');
  });

  it('keeps its keys and data out of the repository that it runs in', () => {
    expect(readFileSync(join(folder, '.rookery/.gitignore'), 'utf8')).toBe('*\n');
  });

  it('lets a SQL client name the tables without their schema', async () => {
    const client = new pg.Client((JSON.parse(readFileSync(networkFile, 'utf8')) as NetworkAddresses).databaseUrl);
    await client.connect();
    onTestFinished(() => client.end());
    const { rows } = await client.query('SELECT current_schema(), (SELECT count(*) FROM tasks) AS tasks');
    expect(rows).toEqual([{ current_schema: 'public', tasks: '0' }]);
  });

  it('refuses a second network in the same home, and leaves the first alone', async () => {
    const second = await rookery('up', '--port', String(ports[0]));
    expect(second).toMatchObject({ code: 1, stderr: expect.stringContaining('already running at') });
    expect(existsSync(networkFile)).toBe(true);
  });

  it('names a busy port', async () => {
    const [port] = await freePorts(100);
    const squatter = createServer().listen(port + 4, '127.0.0.1');
    onTestFinished(() => void squatter.close());
    await once(squatter, 'listening');
    const outcome = await run(folder, ['up', '--port', String(port)], { env: { ROOKERY_HOME: 'other' } });
    expect(outcome).toMatchObject({ code: 1, stderr: expect.stringContaining(`Port ${port + 4} is already in use`) });
  });
});

describe.concurrent('a client', () => {
  it('prints the answer alone, also from a folder below the home', async () => {
    mkdirSync(join(folder, 'below'));
    const outcome = await run(join(folder, 'below'), ['ask', 'What', 'is', 'the', 'sine', 'of', '0.5?']);
    expect(outcome).toEqual({ code: 0, stdout: 'The sine of 0.5 is 0.479426\n', stderr: '' });
  });

  it('tells a question and a rejection apart by exit code', async () => {
    const question = await rookery('ask', '--json', 'What is the sine?');
    expect(question.code).toBe(3);
    const { taskId } = JSON.parse(question.stdout) as Run;
    expect(await rookery('ask', '--task', taskId, '30°')).toMatchObject({
      code: 0,
      stdout: expect.stringContaining('0.5'),
    });
    expect((await rookery('ask', 'Water my tomatoes')).code).toBe(1);
  });

  it("keeps an agent's text from driving the terminal", async () => {
    const { stdout } = await run(folder, ['ask', '--skill', 'echo', '-'], { input: 'a\u001b[2Jb\rc\u202ed' });
    expect(stdout).toBe('Hello! You said: abcd\n');
  });

  it('answers questions in a chat, and leaves on quit', async () => {
    const outcome = await run(folder, ['chat'], { input: 'What is the sine?\r\n\r\n30°\r\nQuit\r\nsin(1)\r\n' });
    expect(outcome.stdout).toMatch(/^Which angle.*\nThe sine of 30° is 0\.5\n$/);
    expect(outcome).toMatchObject({ code: 0, stderr: expect.stringContaining('sine/compute_sine: completed') });
  });

  it('streams in a chat, where Ctrl-C cancels the task and the chat goes on', async (test) => {
    const step = { id: 'count', skill: 'probe', input: { script: { chunks: 10_000, everyMs: 20 } } };
    const definition = { description: 'Counts the sheep', examples: ['Count the sheep'], steps: [step] };
    await rookery('workflows', 'put', save('sheep.json', JSON.stringify(definition)));
    const chat = new Invocation(folder, ['chat']);
    test.onTestFinished(() => void chat.child.kill('SIGKILL'));
    chat.child.stdin.write('Count the sheep\n');
    await chat.says('1,2,3,');
    chat.child.kill('SIGINT');
    await chat.says('Canceled.');
    chat.child.stdin.end('sin(0.5)\n');
    expect(await chat.outcome).toMatchObject({ code: 0, stdout: expect.stringContaining('0.479426') });
    await eventually(
      async () => (await json<TaskSummary[]>('tasks', '--agent', 'probe', '--state', 'canceled')).length === 1,
    );
  });

  it('erases a half-typed line of a chat on Ctrl-C, and goes on', async (test) => {
    const asTerminal = '--import=data:text/javascript,process.stdin.isTTY=process.stderr.isTTY=true';
    const chat = new Invocation(folder, ['chat'], { NODE_OPTIONS: asTerminal });
    test.onTestFinished(() => void chat.child.kill('SIGKILL'));
    chat.child.stdin.write('What is the cos\u0003sin(0.5)\rquit\r');
    expect(await chat.outcome).toMatchObject({ code: 0, stdout: 'The sine of 0.5 is 0.479426\n' });
  });

  it('saves a workflow as Windows wrote it, and runs it', async () => {
    const yaml =
      'steps:\r\n  - { id: s, skill: compute_sine, input: { number: "${input.angle}" } }\r\noutput: ${steps.s.data.result}\r\n';
    const saved = await rookery('workflows', 'put', save('one-sine.yaml', Buffer.from(`\ufeff${yaml}`, 'utf16le')));
    expect(saved.stdout).toBe('Saved one-sine, version 1.\n');
    expect(await json('workflows', 'run', 'one-sine', 'angle=0.5')).toMatchObject({ output: Math.sin(0.5) });
    const broken = await rookery(
      'workflows',
      'put',
      save('broken.yaml', 'steps:\n  - { id: s, needs: [t], skill: x }'),
    );
    expect(broken).toMatchObject({ code: 1, stderr: expect.stringContaining('line 2') });
  });

  it('says that a task id was cut short', async () => {
    expect((await rookery('tasks', 'show', '01a2d5b0')).stderr).toContain('A task id is a whole UUID');
  });

  it('acts as the user of a token that it is given', async () => {
    const { stdout } = await rookery('token', '--sub', 'ada', '--tenant', 'acme', '--ttl', '15m');
    expect(decodeJwt(stdout.trim())).toMatchObject({ sub: 'ada', tenant: 'acme', scope: 'a2a' });
    const outcome = await run(folder, ['tasks'], { env: { ROOKERY_TOKEN: stdout } });
    expect(outcome).toMatchObject({ code: 5, stderr: expect.stringContaining('Missing scope') });
  });

  it('gets its tokens by client credentials', async () => {
    const { id, secret } = await json<{ id: string; secret: string }>('clients', 'create', 'nightly');
    const env = { ROOKERY_HOME: 'nowhere', ROOKERY_CLIENT_ID: id, ROOKERY_CLIENT_SECRET: secret };
    const { stdout } = await run(folder, ['token', '--url', `http://127.0.0.1:${ports[0]}/`], { env });
    expect(decodeJwt(stdout.trim())).toMatchObject({ client_id: id, scope: 'a2a' });
  });

  it("never sends the local user's token to another URL", async () => {
    const outcome = await rookery('agents', '--url', `http://127.0.0.1:${ports[3]}`);
    expect(outcome).toMatchObject({ code: 5, stderr: expect.stringContaining('ROOKERY_CLIENT_ID') });
  });

  it('finds a provider that has no tenant claim at fault', async () => {
    const env = { AUTH_ISSUER: `http://127.0.0.1:${(await freePorts(1))[0]}`, AUTH_AUDIENCE: 'rookery' };
    const { code, stdout } = await run(folder, ['doctor'], { env });
    expect(code).toBe(1);
    expect(stdout).toContain('AUTH_TENANT_CLAIM: required');
  });

  it('finds the network healthy, and a model that is down at fault', async () => {
    const env = { MODEL_BASE_URL: `http://127.0.0.1:${(await freePorts(1))[0]}/v1` };
    const { code, stdout } = await run(folder, ['doctor'], { env });
    expect(code).toBe(1);
    expect(stdout.match(/^.*(failed|warning).*$/gm)).toEqual(
      ['chat model', 'model schema', 'model tools', 'model stream'].map((check) =>
        expect.stringMatching(`^${check} .*could not be reached.*ECONNREFUSED`),
      ),
    );
    expect(stdout).toMatch(/^agents +ok +4 healthy$/m);
  });
});

describe('rookery ask --file', () => {
  it('attaches a small file inline, and uploads a large one', async () => {
    const paths = [save('note.txt', 'Hello'), save('scan.pdf', Buffer.alloc(9 * 1024 * 1024))];
    const { steps } = await json<Run>('ask', '--skill', 'probe', ...paths.flatMap((path) => ['--file', path]), 'Here');
    expect(steps[0]!.files).toEqual([
      { raw: btoa('Hello'), filename: 'note.txt', mediaType: 'text/plain' },
      { url: expect.stringContaining('/api/v1/files/'), filename: 'scan.pdf', mediaType: 'application/pdf' },
    ]);
    expect((await rookery('ask', '--file', 'missing.pdf', 'Here')).stderr).toContain('missing.pdf is not a file');
  });
});

describe('the life of a network', () => {
  it('gains a replica from rookery serve, with no settings', async () => {
    const replica = new Invocation(folder, ['serve', 'echo']);
    onTestFinished(() => void replica.child.kill('SIGKILL'));
    await replica.says('Listening');
    await eventually(async () => (await json<Agent>('agents', 'show', 'echo')).instances.length === 2);
    expect((await replica.stop()).code).toBe(0);
  });

  it('leaves nothing behind after kill -9, starts again with its data, and then stops in order', async () => {
    const { taskId } = await json<Run>('ask', 'sin(1)');
    await network.stop('SIGKILL');
    await eventually(async () => (await busyPorts(ports)).length === 0);
    expect(await rookery('ask', 'sin(1)')).toMatchObject({ code: 4, stderr: expect.stringContaining('rookery up') });

    await (network = up()).says('Rookery is up');
    expect((await rookery('tasks', 'show', taskId)).stdout).toContain('0.841471');

    expect((await network.stop('SIGINT')).code).toBe(0);
    expect(await busyPorts(ports)).toEqual([]);
    expect(existsSync(networkFile)).toBe(false);
  });
});
