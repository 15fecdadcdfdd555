import { afterAll, describe, expect, it } from 'vitest';
import { startNetwork } from '#testing';
import orchestrator from '../../apps/orchestrator/src/main.js';
import { startSeaweedFs } from '../../bench/seaweedfs.js';
import { newUser, storeSuite } from './store.suite.js';

const seaweed = await startSeaweedFs();
afterAll(() => seaweed.close());

describe('in SeaweedFS', () => {
  storeSuite({
    env: () => seaweed.env,
    chunksOf: async (_network, contents) =>
      (await seaweed.keys()).filter((key) => contents.some((content) => key.startsWith(`files/${content}/`))).length,
  });
});

it('serves the files from before FILES_URL was set, and gives 503 while the store refuses', async () => {
  const network = await startNetwork({ apps: [orchestrator], env: { LOG_LEVEL: 'silent' } });
  try {
    const user = await newUser(network);
    const { url } = await user.upload('older');
    const replica = await network.addReplica(orchestrator, { ...seaweed.env, AWS_SECRET_ACCESS_KEY: 'wrong' });
    expect(await (await user.get(url.replace(network.url, replica.url))).text()).toBe('older');
    expect((await network.fetch('/api/v1/files', { url: replica.url, body: 'newer' })).status).toBe(503);
  } finally {
    await network.close();
  }
});
