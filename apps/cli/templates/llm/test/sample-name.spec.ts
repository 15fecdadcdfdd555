import { startNetwork, startScriptedModel } from 'rookery/testing';
import { expect, it, onTestFinished } from 'vitest';
import app from '../src/main.js';

it('counts the letters for the model', async () => {
  const model = await startScriptedModel();
  onTestFinished(() => model.close());
  const network = await startNetwork({ apps: [app], env: model.env });
  onTestFinished(() => network.close());

  model.chat = ({ toolResults: [count] }) =>
    count ? `Hello, Ada of ${count} letters!` : { calls: [{ name: 'count_letters', arguments: { name: 'Ada' } }] };
  expect((await network.send('sample-name', 'Greet Ada')).text).toBe('Hello, Ada of 3 letters!');
}, 60_000);
