import { randomBytes, randomUUID } from 'node:crypto';
import { request } from 'node:http';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { Content } from '#agent';
import type { Run, UploadedFile } from '#api';
import type { Environment } from '#config';
import { eventually, startNetwork, type TestNetwork } from '#testing';
import orchestrator from '../../apps/orchestrator/src/main.js';
import { archive, sha256 } from './archive.js';

export const MIB = 1024 * 1024;

/** Someone with a tenant of their own, unless one is given. */
export async function newUser(network: TestNetwork, tenant: string = randomUUID()) {
  const subject = randomUUID();
  const token = await network.token({ sub: subject, tenant });
  const authorization = `Bearer ${token}`;
  const post = (body: RequestInit['body'], query = '', headers = {}) =>
    fetch(`${network.url}/api/v1/files${query}`, {
      method: 'POST',
      headers: { authorization, ...headers },
      body,
      duplex: 'half',
    });
  return {
    subject,
    tenant,
    token,
    post,
    async upload(...args: Parameters<typeof post>) {
      const response = await post(...args);
      expect(response.status).toBe(201);
      return (await response.json()) as UploadedFile;
    },
    /** An upload that stays open after these bytes. */
    begin(bytes: Buffer) {
      const upload = request(`${network.url}/api/v1/files`, { method: 'POST', headers: { authorization } });
      upload.on('error', () => {}).write(bytes);
      return upload;
    },
    get: (url: string, headers = {}) => fetch(url, { headers: { authorization, ...headers } }),
    contents: async () => {
      const sql = 'SELECT content FROM rookery.files WHERE subject = $1';
      return (await network.database.query<{ content: string }>(sql, [subject])).map(({ content }) => content);
    },
  };
}

export const digestOf = async (response: Response) => sha256(Buffer.from(await response.arrayBuffer()));

interface Store {
  env(): Environment;
  /** How many chunks the store itself holds of these contents. */
  chunksOf(network: TestNetwork, contents: string[]): Promise<number>;
}

/** What holds on every store. */
export function storeSuite(store: Store): void {
  const bytes = randomBytes(9 * MIB + 5);
  let network: TestNetwork;
  const chunksOf = (contents: string[]) => store.chunksOf(network, contents);
  const expectGone = (user: Awaited<ReturnType<typeof newUser>>, contents: string[]) =>
    eventually(async () => (await user.contents()).length === 0 && (await chunksOf(contents)) === 0);

  beforeAll(async () => {
    const limits = { MAX_FILE_BYTES: `${10 * MIB}`, MAX_TENANT_FILE_BYTES: `${20 * MIB}` };
    network = await startNetwork({ apps: [orchestrator, archive], env: { ...store.env(), ...limits } });
  }, 60_000);
  afterAll(() => network.close());

  it('takes a file through a workflow to a skill and back, and erases both copies', async () => {
    const user = await newUser(network, 'default');
    const { url, ...about } = await user.upload(bytes);
    expect(about).toEqual({ size: bytes.length, sha256: sha256(bytes) });
    const steps = [{ id: 'copy', skill: 'archive/copy', input: 'Copy', files: '${input.files}' }];
    await network.json('/api/v1/workflows/copies', { method: 'PUT', body: { description: 'Copies', steps } });
    const body = { files: [{ url }] };
    const run = await network.json<Run>('/api/v1/workflows/copies/runs', { token: user.token, body });
    const copy = run.steps[0]!.files![0]!.url!;
    expect(copy).not.toBe(url);
    expect(await digestOf(await user.get(copy))).toBe(sha256(bytes));

    const contents = await user.contents();
    expect(await chunksOf(contents)).toBeGreaterThan(2);
    await network.json('/api/v1/erasures', { body: { subject: user.subject } });
    expect([await user.contents(), await chunksOf(contents), (await user.get(url)).status]).toEqual([[], 0, 404]);
  });

  it('serves ranges, also across chunks', async () => {
    const user = await newUser(network);
    const { url } = await user.upload(bytes);
    const size = bytes.length;
    const ranges = {
      'bytes=0-0': [0, 1],
      [`bytes=${4 * MIB - 3}-${8 * MIB}`]: [4 * MIB - 3, 8 * MIB + 1],
      [`bytes=${size - 2}-${size * 2}`]: [size - 2, size],
      'bytes=-7': [size - 7, size],
      [`bytes=-${size * 2}`]: [0, size],
    };
    for (const [range, [start, end]] of Object.entries(ranges)) {
      const response = await user.get(url, { range });
      expect([response.status, response.headers.get('content-range')]).toEqual([
        206,
        `bytes ${start}-${end! - 1}/${size}`,
      ]);
      expect(await digestOf(response)).toBe(sha256(bytes.subarray(start, end)));
    }
    expect((await user.get(url, { range: `bytes=${size}-` })).status).toBe(416);
    expect(await digestOf(await user.get(url, { range: 'bytes=0-0', 'if-range': '"other"' }))).toBe(sha256(bytes));
    expect(await (await user.get((await user.upload('')).url)).text()).toBe('');
  });

  it('leaves nothing of an upload that is cut off', async () => {
    const user = await newUser(network);
    const upload = user.begin(bytes);
    await eventually(async () => (await chunksOf(await user.contents())) >= 2);
    const contents = await user.contents();
    upload.destroy();
    await expectGone(user, contents);
  });

  it('refuses what passes a limit, whether or not its size was announced, and keeps none of it', async () => {
    const user = await newUser(network);
    const refusals = async (body: Buffer) => {
      const responses = [await user.post(body), await user.post(new Blob([body]).stream())];
      return Promise.all(responses.map(async (response) => `${response.status} ${await response.text()}`));
    };
    for (const said of await refusals(Buffer.alloc(13 * MIB))) expect(said).toMatch(/^413 .*MAX_FILE_BYTES/);
    await Promise.all([user.upload(bytes), user.upload(bytes)]);
    for (const said of await refusals(bytes)) expect(said).toMatch(/^413 .*MAX_TENANT_FILE_BYTES/);
    expect(await user.contents()).toHaveLength(2);
    await user.upload(Buffer.alloc(MIB));
    await (await newUser(network)).upload(Buffer.alloc(3 * MIB));
  });

  it('deletes an unused upload in time, and a used one with the last task that uses it', async () => {
    const env = { ...store.env(), RETAIN_UNUSED_FILES: '1s', RETAIN_FINISHED: '200ms' };
    const brief = await startNetwork({ apps: [orchestrator, archive], env });
    try {
      const user = await newUser(brief);
      const { token } = user;
      const used = await user.upload('used');
      const content = new Content([{ url: used.url }, { raw: bytes.toString('base64', 0, 100_000) }]);
      const { taskId } = await brief.send('archive', content, { token, skill: 'hold' });
      await brief.send('archive', content, { token, skill: 'copy' });
      await user.upload('unused');
      const contents = await user.contents();

      await eventually(async () => (await user.contents()).length === 2);
      expect(await (await user.get(used.url)).text()).toBe('used');
      await brief.send('archive', 'Yes', { token, taskId });
      await eventually(async () => (await user.contents()).length === 0);
      expect(await store.chunksOf(brief, contents)).toBe(0);
      expect(await brief.database.query('SELECT bytes::integer FROM rookery.file_usage')).toEqual([{ bytes: 0 }]);
    } finally {
      await brief.close();
    }
  });
}
