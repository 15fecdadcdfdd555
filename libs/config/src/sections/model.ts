import { z } from 'zod';
import { count, duration, httpUrl, json } from './values.js';

function isEncoding(label: string): boolean {
  try {
    return Boolean(new TextDecoder(label));
  } catch {
    return false;
  }
}

export const model = {
  MODEL_BASE_URL: httpUrl.optional().describe('An OpenAI-compatible chat API, usually ending in `/v1`. Unset, none.'),
  MODEL_API_KEY: z.string().optional().describe('Its key, if it needs one.'),
  MODEL_NAME: z.string().default('default').describe('The chat model. A server with only one ignores it.'),
  MODEL_TEMPERATURE: z.coerce.number<string>('expected a number').min(0).max(2).default(0).describe('For sampling.'),
  MODEL_MAX_TOKENS: count.default(4096).describe('The longest answer, in tokens.'),
  MODEL_TIMEOUT: duration.prefault('5m').describe('For one whole answer, and for one call of an MCP tool.'),
  MODEL_MAX_TOOL_ROUNDS: count.default(5).describe('How often a model may call tools before it must answer.'),
  MODEL_JSON_MODE: z
    .enum(['json_schema', 'json_object'])
    .default('json_schema')
    .describe('The `response_format` for structured answers. Use `json_object` if the server takes no schema.'),
  MODEL_EXTRA_BODY: json
    .pipe(z.record(z.string(), z.unknown(), 'expected a JSON object'))
    .optional()
    .describe('A JSON object merged into each chat request. A `null` leaves that field out.'),
  EMBEDDING_BASE_URL: httpUrl.optional().describe('An OpenAI-compatible embeddings API. Unset, none.'),
  EMBEDDING_API_KEY: z.string().optional().describe('Its key, if it needs one.'),
  EMBEDDING_MODEL: z.string().default('default').describe('The embedding model. A server with only one ignores it.'),
  EMBEDDING_BATCH_SIZE: count.default(32).describe('Texts per embeddings request.'),
  EMBEDDING_TIMEOUT: duration.prefault('1m').describe('For one embeddings request.'),
  DOCUMENTS_ENCODING: z
    .string()
    .refine(isEncoding, 'expected an encoding, such as utf-8, gb18030 or windows-1252')
    .default('utf-8')
    .describe('The encoding of text documents that declare none.'),
};
