import { randomBytes, randomUUID } from 'node:crypto';
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { Content } from '#agent';
import type { Run } from '#api';
import { FileLinks, FileSweep } from '#files';
import { FileRepository, FileSweepRepository } from '#persistence';
import { eventually, startNetwork, type TestNetwork } from '#testing';
import orchestrator from '../../apps/orchestrator/src/main.js';
import { Stores } from '../../libs/files/src/stores/stores.js';
import { startForeignAgent, taskIn } from '../support/foreign-agent.js';
import { archive, sha256 } from './archive.js';
import { digestOf, MIB, newUser, storeSuite } from './store.suite.js';

describe('in PostgreSQL', () => {
  storeSuite({
    env: () => ({}),
    chunksOf: async ({ database }, contents) =>
      (await database.query('SELECT n FROM rookery.file_chunks WHERE content = ANY ($1)', [contents])).length,
  });
});

describe('a file', () => {
  let network: TestNetwork;
  let outsider: Awaited<ReturnType<typeof startForeignAgent>>;
  beforeAll(async () => {
    const env = { MAX_FILE_TRANSFERS: '20' };
    network = await startNetwork({ apps: [orchestrator, archive], env });
    outsider = await startForeignAgent('outsider', ({ result }) => result({ task: taskIn('COMPLETED') }), {
      streaming: false,
    });
    await network.json('/api/v1/agents', { body: { url: outsider.url } });
  }, 60_000);
  afterAll(async () => {
    outsider.close();
    await network.close();
  });

  it('that is being written outlasts an outage, and is deleted only if its writer then stays silent', async () => {
    const { nest } = network.app('archive');
    const files = nest.get(FileRepository);
    const owner = { tenant: 'outage', issuer: 'any', subject: 'ann' };
    const [alive, dead, unused] = [1, 2, 3].map(() => ({ content: randomUUID(), store: nest.get(Stores).current }));
    // As the sweep finds them after an outage that was longer than their leases.
    for (const place of [alive, dead, unused]) await files.begin(place, owner, -1000);
    await files.finish({ ...unused, id: randomUUID(), url: '', sha256: '', filename: null, mediaType: null }, -1000);
    const left = () => network.database.query(`SELECT content FROM rookery.files WHERE tenant = 'outage'`);

    const sweep = new FileSweep(nest.get(FileSweepRepository), nest.get(Stores), {
      RETAIN_UNUSED_FILES: 1e6,
      LEASE: 2500,
    });
    sweep.onApplicationBootstrap();
    onTestFinished(() => sweep.onModuleDestroy());
    await eventually(async () => (await left()).length < 3);
    expect(await files.extend(alive.content, 0, 600_000)).toBe(true);
    await eventually(async () => expect(await left()).toEqual([{ content: alive.content }]));
  });

  it("is not found by another user, or by another user's task", async () => {
    const ann = await newUser(network, 'acme');
    const { url } = await ann.upload('secret');
    const atAgent = url.replace(`${network.url}/api/v1`, `${network.app('archive').url}/agents/archive`);
    expect(await (await ann.get(atAgent)).text()).toBe('secret');
    for (const other of [await newUser(network, 'acme'), await newUser(network)]) {
      expect([(await other.get(url)).status, (await other.get(atAgent)).status]).toEqual([404, 404]);
      const reply = await network.send('archive', new Content([{ url }]), { token: other.token, skill: 'copy' });
      expect([reply.state, await other.contents()]).toEqual(['failed', []]);
    }
  });

  it.each(['copy', 'pipe'])('is not fetched from a URL that is not ours (%s)', async (skill) => {
    const reply = await network.send('archive', new Content([{ url: `${outsider.url}/files/${randomUUID()}` }]), {
      skill,
    });
    expect([reply.state, reply.text]).toEqual(['failed', expect.stringContaining('not that of one of')]);
  });

  it('cannot run in a browser, and keeps its name', async () => {
    const user = await newUser(network);
    const { url } = await user.upload('<script></script>', '?filename=报告 "1".html', { 'content-type': 'text/html' });
    expect(Object.fromEntries((await user.get(url)).headers)).toMatchObject({
      'content-type': 'text/html',
      'content-disposition': expect.stringMatching(/^attachment;.*UTF-8''%E6%8A%A5%E5%91%8A%20%221%22.html/),
      'content-security-policy': "default-src 'none'; sandbox",
      'x-content-type-options': 'nosniff',
    });
    const asScript = await user.get(url, { 'sec-fetch-dest': 'script' });
    expect(asScript.headers.get('content-type')).toBe('application/octet-stream');
    expect((await user.post('x', '?filename=a%00b')).status).toBe(400);
  });

  it('is the same after a rerun, and is stored once', async () => {
    const { token, contents } = await newUser(network);
    const asked = await network.send('archive', 'Draw', { token, skill: 'draw' });
    const done = await network.send('archive', 'Yes', { token, taskId: asked.taskId });
    expect([done.text, new Set(done.text.split(' ')).size]).toEqual([asked.text, 2]);
    const { data } = await network.send<{ urls: string[] }>('archive', 'Save', { token, skill: 'stumble' });
    expect(data.urls).toEqual([data.urls[0], data.urls[0]]);
    expect(await contents()).toHaveLength(3);
  });

  it('reaches a foreign agent as a link that is the same in a resend, and expires', async () => {
    const user = await newUser(network, 'default');
    const [{ url }, others] = [await user.upload('for you'), await (await newUser(network)).upload('not yours')];
    const parts = [{ url }, { url: others.url }];
    const forward = () => network.send('archive', new Content(parts), { token: user.token, skill: 'forward' });
    await eventually(async () => expect((await forward()).statusText).toBe(''));
    const message = outsider.calls.at(-1)!.message!;
    const link = message.parts[0]!.url!;
    expect(await (await fetch(link)).text()).toBe('for you');
    expect(message.parts[1]!.url).toBe(others.url);
    expect((await fetch(link.replace(url, others.url))).status).toBe(404);

    await network.database.query(`UPDATE rookery.file_links SET expires_at = expires_at - interval '15 minutes'`);
    expect((await fetch(link)).status).toBe(404);
    const [owner] = await network.database.query<never>('SELECT * FROM rookery.files WHERE url = $1', [url]);
    const resent = await network
      .app('orchestrator')
      .nest.get(FileLinks)
      .sign({ ...message, parts }, owner!);
    expect([resent, (await fetch(link)).status]).toEqual([message, 200]);
  });

  it('that is inline stays so for skills and clients, and is stored once over all hops', async () => {
    const user = await newUser(network);
    const raw = randomBytes(MIB + 1).toString('base64');
    const request = {
      token: user.token,
      headers: { 'idempotency-key': 'once' },
      body: { text: 'Mirror', skill: 'archive/mirror', files: [{ raw }] },
    };
    const run = await network.json<Run>('/api/v1/ask', request);
    const again = await network.json<Run>('/api/v1/ask', request);
    expect(again.taskId).toBe(run.taskId);
    for (const { steps } of [run, again]) expect(steps[0]!.files![0]!.raw === raw).toBe(true);
    expect(await user.contents()).toHaveLength(1);
    const sizes = await network.database.query<{ stored: number; size: number }>(
      `SELECT sum(length(body))::integer AS stored, size FROM rookery.task_log JOIN rookery.tasks ON id = task_id
       WHERE subject = $1 GROUP BY id`,
      [user.subject],
    );
    expect(sizes.map(({ stored, size }) => stored < 20_000 && size > raw.length)).toEqual([true, true]);
  });

  it('that is inline is read back by another replica, beside data that only looks like one', async () => {
    const bytes = randomBytes(70_000);
    const lookalikes = [{ raw: 'é'.repeat(90_000) }, { raw: `${'A'.repeat(90_000)}"` }, { entry: 1 }];
    const parts = [{ text: '你好 "raw":"' }, { raw: bytes.toString('base64') }, { data: lookalikes }];
    const { taskId } = await network.send('archive', new Content(parts), { skill: 'hold' });
    const { url } = await network.addReplica(archive);
    const done = await network.send('archive', 'Yes', { url, taskId });
    expect(done.text).toBe(sha256(bytes));
    expect(done.task!.history![0]!.parts).toEqual(parts);
  });

  it("is transferred while another user's transfers are refused", async () => {
    const [greedy, other] = [await newUser(network), await newUser(network)];
    const open = Array.from({ length: 19 }, () => greedy.begin(Buffer.alloc(1)));
    await eventually(async () => (await greedy.contents()).length === open.length);
    expect((await greedy.post('more')).status).toBe(503);
    expect(await digestOf(await other.get((await other.upload('mine')).url))).toBe(sha256(Buffer.from('mine')));
    for (const upload of open) upload.destroy();
  });

  it('whose writer died is swept', async () => {
    const user = await newUser(network);
    const place = { content: randomUUID(), store: '' };
    await new FileRepository(network.database).begin(place, { ...user, issuer: 'any' }, 0);
    await network.addReplica(archive);
    await eventually(async () => expect(await user.contents()).toEqual([]));
  });
});

it('is served by an app that has no orchestrator', async () => {
  const network = await startNetwork({ apps: [archive] });
  try {
    const { files } = await network.send('archive', new Content([{ raw: btoa('alone') }]), { skill: 'copy' });
    expect(await (await network.fetch('', { url: files[0]!.url })).text()).toBe('alone');
  } finally {
    await network.close();
  }
});
