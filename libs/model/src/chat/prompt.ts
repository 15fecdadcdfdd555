import { buffer } from 'node:stream/consumers';
import type { LanguageModelV3FilePart, LanguageModelV3Message, LanguageModelV3TextPart } from '@ai-sdk/provider';
import { TaskFailure } from '#agent';
import type { Part } from '#protocol';
import type { DurableTask } from '../contract/durable-task.js';
import { likelyTokens } from '../usage/token-counts.js';
import { exchangesIn, type PromptMessage } from './history.js';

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
  input?: string | object;
  /** Images, PDFs and text files that go with `input`, such as `task.content.files`. */
  files?: readonly Part[];
  /** What was said before `input`. */
  messages?: readonly PromptMessage[];
  /** Puts the caller's earlier tasks in this conversation first: the latest that fit `MODEL_CONTEXT_TOKENS`. */
  history?: boolean;
  /** The language to answer in. */
  language?: 'en' | 'zh';
  signal?: AbortSignal;
}

const ANSWER_IN = { en: 'Answer in English.', zh: '请用中文回答。' };
const MOST_EARLIER_TASKS = 100;

/** @param room the tokens that the messages may take. Only the history is trimmed for it. */
export async function messagesOf(
  prompt: Prompt,
  task: DurableTask | undefined,
  room: number,
): Promise<LanguageModelV3Message[]> {
  const { instructions, input, files = [], language } = prompt;
  const system = {
    role: 'system' as const,
    content: language ? `${instructions}\n${ANSWER_IN[language]}` : instructions,
  };
  const given = (prompt.messages ?? []).map(messageOf);
  const content: (LanguageModelV3TextPart | LanguageModelV3FilePart)[] = [];
  for (const file of files) content.push(await contentOf(file, task));
  if (input !== undefined && (input !== '' || files.length === 0)) content.push(textPart(input));
  if (content.length > 0) given.push({ role: 'user', content });
  if (given.length === 0) throw new TypeError('A prompt needs input, files or messages');
  if (!prompt.history) return [system, ...given];

  if (!task) throw new TypeError('A prompt can have history only within a skill');
  let left = room - likelyTokens([system, given]);
  const earlier = exchangesIn(await task.conversation(MOST_EARLIER_TASKS)).map((exchange) => exchange.map(messageOf));
  const lastUnfit = earlier.findLastIndex((exchange) => (left -= likelyTokens(exchange)) < 0);
  return [system, ...earlier.slice(lastUnfit + 1).flat(), ...given];
}

function messageOf({ role, content }: PromptMessage): LanguageModelV3Message {
  // Messages often come from a caller, who must not be able to write instructions.
  if (role !== 'user' && role !== 'assistant') throw new TypeError('The role of a message is "user" or "assistant"');
  return { role, content: [textPart(content)] };
}

function textPart(content: string | object): LanguageModelV3TextPart {
  return { type: 'text', text: typeof content === 'string' ? content : JSON.stringify(content) };
}

async function contentOf(part: Part, task?: DurableTask): Promise<LanguageModelV3TextPart | LanguageModelV3FilePart> {
  const { filename } = part;
  const mediaType = part.mediaType?.split(';')[0]!.trim().toLowerCase() ?? 'no media type';
  const isText = /^text\/|^application\/(json|xml|yaml)$/.test(mediaType);
  if (!isText && !/^image\/|^application\/pdf$/.test(mediaType)) {
    const reason = `A model reads images, PDFs and text, and ${filename ?? 'a file'} has ${part.mediaType ? `the type ${mediaType}` : mediaType}`;
    throw new TaskFailure(reason, { code: 'unsupported_file' });
  }
  const data = part.raw === undefined ? await storedBytes(part, task) : Buffer.from(part.raw, 'base64');
  return isText
    ? textPart({ filename, content: data.toString() })
    : { type: 'file', data: data.toString('base64'), mediaType, filename };
}

async function storedBytes(part: Part, task?: DurableTask): Promise<Buffer> {
  if (!task) throw new TypeError('A prompt can have a stored file only within a skill');
  return buffer(task.files.open(part));
}
