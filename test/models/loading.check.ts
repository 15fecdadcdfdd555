import { startNetwork } from 'rookery/testing';
import { expect, it, onTestFinished } from 'vitest';
import echo from '../../apps/agents/echo/src/main.js';

const moduleOf = (source) => `data:text/javascript,${encodeURIComponent(source)}`;

it('an app that uses no model runs without loading the AI SDK or the ledger', async () => {
  const network = await startNetwork({ apps: [echo] });
  onTestFinished(() => network.close());
  const refusing = moduleOf(`export function resolve(name, context, next) {
    if (/^ai$|^@ai-sdk|ledger\\.js$/.test(name)) throw new Error('Loaded ' + name);
    return next(name, context);
  }`);
  const hook = moduleOf(`import { register } from 'node:module'; register(${JSON.stringify(refusing)});`);
  const { url } = await network.spawnReplica(echo, { NODE_OPTIONS: `--import=${hook}` });
  expect((await network.send('echo', 'Hi', { url })).state).toBe('completed');
});
