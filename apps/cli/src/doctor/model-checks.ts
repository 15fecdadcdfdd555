import { Logger } from '@nestjs/common';
import { z } from 'zod';
import type { Settings } from '#config';
import { ChatModel, type DurableTask, EmbeddingModel, explained, functionTool, ModelError } from '#model';
import { examine, failed, type Finding, ok, skipped, type Verdict } from './finding.js';

const GREETING = { instructions: 'Answer in a few words.', input: 'Say hello.' };

const population = functionTool({
  name: 'get_population',
  description: 'Gives the population of a city',
  input: z.object({ city: z.string() }),
  run: () => 'Two million',
});

/** Nothing is rerun here, so a step only runs. */
const unrecorded = { signal: new AbortController().signal, step: async (key, work) => work(key) } as DurableTask;

const CHAT_CHECKS: Record<string, (model: ChatModel, settings: Settings) => Promise<Verdict>> = {
  async 'chat model'(model, { MODEL_NAME }) {
    await model.text(GREETING);
    return ok(`${MODEL_NAME} answers`);
  },
  async 'model schema'(model) {
    await model.object(z.object({ city: z.enum(['Paris', 'Rome']) }), {
      instructions: 'Name the city.',
      input: 'I live in Paris.',
    });
    return ok('gives JSON that fits');
  },
  async 'model tools'(model) {
    const prompt = { instructions: 'Call get_population, then answer.', input: 'What is the population of Paris?' };
    const { error, uses } = await model.useTools(unrecorded, 'tools', { ...prompt, tools: [population], maxRounds: 1 });
    if (error) throw error;
    if (uses.some((use) => !use.failed)) return ok('calls a tool, and takes its result');
    return failed(uses[0]?.text ?? 'It answered without calling the tool.');
  },
  async 'model stream'(model) {
    const pieces = [];
    for await (const piece of model.stream(GREETING)) pieces.push(piece);
    return ok(`streams, in ${pieces.length} pieces`);
  },
};

/** Tries what agents ask of the models, and gives the vendor's reason for each thing that fails. */
export function examineModels(settings: Settings): Promise<Finding[]> {
  // The findings say what the log would, and the log would spoil --json.
  Logger.overrideLogger(false);
  // A fallback would answer for a first model that is down.
  const chat = new ChatModel(Object.assign({}, settings, { MODEL_FALLBACK_NAME: undefined }));
  const embeddings = new EmbeddingModel(settings);
  const checks: Record<string, () => Promise<Verdict>> = chat.available
    ? Object.fromEntries(Object.entries(CHAT_CHECKS).map(([name, check]) => [name, () => check(chat, settings)]))
    : { 'chat model': async () => skipped('None is set. It is optional: see MODEL_PROVIDER and MODEL_BASE_URL.') };
  checks.embeddings = async () => {
    if (!embeddings.available) return skipped('None is set. It is optional: see EMBEDDING_BASE_URL.');
    const [vector] = await embeddings.embed(['Ready?', 'Ready.']);
    return ok(`${settings.EMBEDDING_MODEL} gives ${vector?.length} dimensions`);
  };
  const withReason = (error: unknown) =>
    error instanceof ModelError ? failed(explained(error)) : Promise.reject(error as Error);
  return Promise.all(
    Object.entries(checks).map(([name, check]) =>
      examine(name, () => check().catch(withReason), settings.MODEL_TIMEOUT),
    ),
  );
}
