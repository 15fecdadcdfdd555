import { startNetwork, type TestNetwork } from 'rookery/testing';
import { afterAll, beforeAll, expect, it } from 'vitest';
import app from '../src/main.js';

let network: TestNetwork;

beforeAll(async () => {
  network = await startNetwork({ apps: [app] });
}, 60_000);

afterAll(() => network.close());

it('greets by name', async () => {
  const reply = await network.send('sample-name', 'Greet Ada');
  expect(reply.text).toBe('Greetings from sample-name, Ada!');
});

it('asks whom to greet', async () => {
  const { state, taskId } = await network.send('sample-name', 'Greet');
  expect(state).toBe('input-required');

  const reply = await network.send('sample-name', 'Grace', { taskId });
  expect(reply.text).toBe('Greetings from sample-name, Grace!');
});
