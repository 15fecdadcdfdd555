import { createOpenAICompatible } from '@ai-sdk/openai-compatible';
import { stepCountIs, streamText, tool, wrapLanguageModel } from 'ai';
import { Agent, defineApp, Skill, type TaskContext } from 'rookery';
import { durable, durableTools } from 'rookery/ai';
import { z } from 'zod';

const {
  MODEL_BASE_URL: baseURL = 'http://127.0.0.1:8080/v1',
  MODEL_API_KEY: apiKey,
  MODEL_NAME = 'default',
} = process.env;
const model = createOpenAICompatible({ name: 'local', baseURL, apiKey, includeUsage: true })(MODEL_NAME);

const refund = tool({
  description: 'Refunds an order',
  inputSchema: z.object({ order: z.string() }),
  needsApproval: true,
  // `toolCallId` is the step's idempotency key: a real tool gives it to the payment service.
  execute: ({ order }, { toolCallId }) => ({ refunded: order, reference: toolCallId }),
});

@Agent({ name: 'refunds', description: 'Refunds orders' })
class RefundsAgent {
  @Skill({ id: 'refund_order', description: 'Refunds an order', effects: 'keyed', confirm: false })
  refund(task: TaskContext) {
    return streamText({
      model: wrapLanguageModel({ model, middleware: durable(task, 'loop') }),
      tools: durableTools(task, { refund }),
      prompt: task.text,
      stopWhen: stepCountIs(5),
    }).textStream;
  }
}

export default defineApp({ agents: [RefundsAgent] }).serveIfMain(import.meta.url);
