import { createOpenAICompatible } from '@ai-sdk/openai-compatible';
import { generateText, stepCountIs, tool, wrapLanguageModel } from 'ai';
import { Agent, defineApp, Skill, type TaskContext } from 'rookery';
import { durable, durableTools } from 'rookery/ai';
import { startNetwork, startScriptedModel } from 'rookery/testing';
import { z } from 'zod';
import { percentile } from '../load/round.js';
import type { Scenario } from '../scenario.js';

type Job = { url: string; count: number };

const modelAt = (baseURL: string) => createOpenAICompatible({ name: 'scripted', baseURL })('scripted');

@Agent({ name: 'looper', description: 'Calls a model' })
class Looper {
  /** Calls the bare model and the durable one by turns. */
  @Skill({ id: 'time', description: 'Times calls', effects: 'none' })
  async time(task: TaskContext) {
    const { url, count } = task.content.data as Job;
    const bare = modelAt(url);
    const models = { bare, durable: wrapLanguageModel({ model: bare, middleware: durable(task, 'call') }) };
    const times = { bare: [] as number[], durable: [] as number[] };
    for (let call = 0; call < count; call++) {
      for (const name of ['bare', 'durable'] as const) {
        const start = performance.now();
        await generateText({ model: models[name], prompt: 'Hello' });
        times[name].push(performance.now() - start);
      }
    }
    return { bare: percentile(times.bare, 0.5), durable: percentile(times.durable, 0.5) };
  }

  @Skill({ id: 'loop', description: 'Runs a tool loop', effects: 'keyed' })
  async loop(task: TaskContext) {
    const { url, count } = task.content.data as Job;
    const { steps } = await generateText({
      model: wrapLanguageModel({ model: modelAt(url), middleware: durable(task, 'loop') }),
      tools: durableTools(task, { read: tool({ inputSchema: z.object({}), execute: () => 'x'.repeat(200) }) }),
      prompt: 'Read on',
      stopWhen: stepCountIs(count),
    });
    return steps.length;
  }
}

export default {
  title: 'What the durable layer adds to a call of a model, with a budget on, and what a tool loop stores',
  async run({ effort }) {
    const model = await startScriptedModel({
      chat: ({ tools }) => (tools.length > 0 ? { calls: [{ name: 'read', arguments: {} }] } : 'Hi'),
    });
    const network = await startNetwork({ apps: [defineApp({ agents: [Looper] })] });
    try {
      await network.database.query(
        `INSERT INTO rookery.budgets (tenant, name, unit, amount, per) VALUES ('default', 'bench', 'tokens', 1e12, 'month')`,
      );
      const send = async <Data>(skill: string, count: number) => {
        const reply = await network.send<Data>('looper', { url: model.url, count }, { skill });
        if (reply.state !== 'completed') throw new Error(reply.statusText);
        return reply;
      };
      const storedBy = async (turns: number): Promise<number> => {
        const { taskId, data } = await send<number>('loop', turns);
        if (data !== turns) throw new Error(`The loop took ${data} turns of ${turns}`);
        return (
          await network.database.query<{ size: number }>('SELECT size::integer FROM rookery.tasks WHERE id = $1', [
            taskId,
          ])
        )[0]!.size;
      };
      const { data: ms } = await send<{ bare: number; durable: number }>('time', effort.smoke ? 20 : 1000);
      const [short, long] = [await storedBy(20), await storedBy(200)];
      return {
        rows: {
          'median call': { 'bare ms': ms.bare, 'durable ms': ms.durable },
          'stored bytes': { '20 turns': short, '200 turns': long },
        },
        targets: [
          { name: 'ms added to a call', value: ms.durable - ms.bare, atMost: 5 },
          { name: 'bytes of 200 turns over 20', value: long / short, atMost: 12 },
        ],
      };
    } finally {
      await network.close();
      await model.close();
    }
  },
} satisfies Scenario;
