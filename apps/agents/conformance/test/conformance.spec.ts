import { startNetwork, type TestNetwork } from 'rookery/testing';
import { afterAll, beforeAll, expect, it } from 'vitest';
import conformance from '../src/main.js';

let network: TestNetwork;

beforeAll(async () => {
  network = await startNetwork({ apps: [conformance], env: { AUTH_ALLOW_ANONYMOUS: 'true' } });
});
afterAll(() => network.close());

const send = (messageId: string, taskId?: string) => network.send('conformance', 'hello', { messageId, taskId });

it("acts on the longest prefix of a message's id, in follow-ups too", async () => {
  const { taskId, state } = await send('tck-input-required-1');
  expect(state).toBe('input-required');
  expect((await send('unprefixed', taskId)).state).toBe('input-required');
  expect((await send('tck-artifact-file-url-1', taskId)).files).toMatchObject([
    { url: 'https://example.com/output.txt' },
  ]);
});

it('starts a new task for a repeated id, and can answer without one', async () => {
  expect((await send('tck-same')).taskId).not.toBe((await send('tck-same')).taskId);
  expect(await send('tck-message-response')).toMatchObject({ taskId: undefined, text: 'Direct message response' });
});

it('gives an anonymous caller no more than the public card', async () => {
  const get = async (path: string) => (await fetch(`${network.url}/agents/conformance/${path}`)).json();
  expect(await get('extendedAgentCard?A2A-Version=1.0')).toEqual(
    await get('.well-known/agent-card.json?A2A-Version=1.0'),
  );
  expect(await get('v1/card')).toMatchObject({ code: -32007 });
});
