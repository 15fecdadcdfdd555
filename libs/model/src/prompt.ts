import type { ChatCompletionMessageParam } from 'openai/resources/chat/completions';

/** What an agent may set for itself, in place of the `MODEL_*` settings. */
export interface ModelOptions {
  model?: string;
  temperature?: number;
  maxTokens?: number;
  timeoutMs?: number;
}

export interface Prompt extends ModelOptions {
  /** The agent's own words. Nothing that a caller, a peer or a document wrote belongs here. */
  instructions: string;
  /** Everything else. An object is sent as JSON, so that one field's text cannot pose as another field. */
  input: string | object;
  /** The language to answer in. */
  language?: 'en' | 'zh';
  signal?: AbortSignal;
}

export type ChatMessage = ChatCompletionMessageParam;

const ANSWER_IN = { en: 'Answer in English.', zh: '请用中文回答。' };

export function messagesOf({ instructions, input, language }: Prompt): ChatMessage[] {
  return [
    { role: 'system', content: language ? `${instructions}\n${ANSWER_IN[language]}` : instructions },
    { role: 'user', content: typeof input === 'string' ? input : JSON.stringify(input) },
  ];
}
