import { createOpenAICompatible } from '@ai-sdk/openai-compatible';
import { Agent as OpenAiAgent, Runner, tool } from '@openai/agents';
import { aisdk } from '@openai/agents-extensions/ai-sdk';
import { wrapLanguageModel } from 'ai';
import { Agent, defineApp, readYesOrNo, Skill, type TaskContext } from 'rookery';
import { durable } from 'rookery/ai';
import { z } from 'zod';

const {
  MODEL_BASE_URL: baseURL = 'http://127.0.0.1:8080/v1',
  MODEL_API_KEY: apiKey,
  MODEL_NAME = 'default',
} = process.env;
const model = createOpenAICompatible({ name: 'local', baseURL, apiKey, includeUsage: true })(MODEL_NAME);
// Its tracing would send every prompt to OpenAI.
const runner = new Runner({ tracingDisabled: true });

@Agent({ name: 'refunds', description: 'Refunds orders' })
class RefundsAgent {
  @Skill({ id: 'refund_order', description: 'Refunds an order', effects: 'keyed', confirm: false })
  async refund(task: TaskContext) {
    const refund = tool({
      name: 'refund',
      description: 'Refunds an order',
      parameters: z.object({ order: z.string() }),
      async execute({ order }, _context, details) {
        // The id is recorded with the model's answer, and is unique within the task.
        const key = `refund/${details!.toolCall!.callId}`;
        if (!readYesOrNo((await task.ask(`Refund ${order}?`, { key })).text)) return 'The user did not agree';
        return task.step(key, (idempotencyKey) => ({ refunded: order, reference: idempotencyKey }));
      },
    });
    const agent = new OpenAiAgent({
      name: 'Refunds',
      instructions: 'Refund what the user asks for.',
      model: aisdk(wrapLanguageModel({ model, middleware: durable(task, 'loop') })),
      tools: [refund],
    });
    return (await runner.run(agent, task.text)).finalOutput;
  }
}

export default defineApp({ agents: [RefundsAgent] }).serveIfMain(import.meta.url);
