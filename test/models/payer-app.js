import { appendFileSync } from 'node:fs';
import { createOpenAICompatible } from '@ai-sdk/openai-compatible';
import { stepCountIs, streamText, tool, wrapLanguageModel } from 'ai';
import { Agent, defineApp, Skill } from 'rookery';
import { durable, durableTools } from 'rookery/ai';
import { ChatModel } from 'rookery/model';
import { z } from 'zod';

/** Plain JavaScript, so that a test can run it in a process of its own. It pays by adding the key to a file. */
class Payer {
  constructor(chat) {
    this.chat = chat;
  }

  pay(task) {
    const { url, ledger, needsApproval } = task.content.data;
    const pay = tool({
      inputSchema: z.object({ amount: z.number() }),
      needsApproval,
      execute: async ({ amount }, { toolCallId }) => (appendFileSync(ledger, `${toolCallId}\n`), `paid ${amount}`),
    });
    const model = createOpenAICompatible({ name: 'local', baseURL: url, includeUsage: true })('scripted');
    return streamText({
      model: wrapLanguageModel({ model, middleware: durable(task, 'loop') }),
      tools: durableTools(task, { pay }),
      prompt: `Pay, at ${Date.now()}`,
      stopWhen: stepCountIs(5),
    }).textStream;
  }

  spend(task) {
    return this.chat.step(task, 'answer', {
      instructions: 'Answer.',
      input: task.text,
      maxTokens: 100,
      required: true,
    });
  }
}
Reflect.defineMetadata('design:paramtypes', [ChatModel], Payer);
for (const id of ['pay', 'spend']) {
  Skill({ id, description: id, effects: 'keyed' })(
    Payer.prototype,
    id,
    Object.getOwnPropertyDescriptor(Payer.prototype, id),
  );
}
Agent({ name: 'payer', description: 'Pays, and uses models' })(Payer);

export default defineApp({ agents: [Payer] }).serveIfMain(import.meta.url);
