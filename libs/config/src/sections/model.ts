import { z } from 'zod';
import { count, duration, flag, httpUrl, json } from './values.js';

function isEncoding(label: string): boolean {
  try {
    return Boolean(new TextDecoder(label));
  } catch {
    return false;
  }
}

const provider = z.enum(['openai', 'anthropic', 'google', 'azure', 'deepseek']);
const perMillion = z.number('expected a price for a million tokens').min(0);
const price = z.strictObject({
  input: perMillion,
  output: perMillion,
  cacheRead: perMillion.optional(),
  cacheWrite: perMillion.optional(),
});

export const model = {
  MODEL_PROVIDER: provider.optional().describe("The chat model's vendor, whose own API is then used."),
  MODEL_BASE_URL: httpUrl
    .optional()
    .describe("The vendor's address. With no provider, any OpenAI-compatible API, usually ending in `/v1`."),
  MODEL_API_KEY: z.string().optional().describe('Its key, if it needs one.'),
  MODEL_NAME: z.string().default('default').describe('The chat model. A server with only one ignores it.'),
  MODEL_FALLBACK_NAME: z.string().optional().describe('The model to ask when the first one fails. Unset, none.'),
  MODEL_FALLBACK_PROVIDER: provider
    .optional()
    .describe('Its vendor. With no vendor or address, it is on the same server.'),
  MODEL_FALLBACK_BASE_URL: httpUrl.optional().describe('Its address.'),
  MODEL_FALLBACK_API_KEY: z.string().optional().describe('Its key, on another server.'),
  MODEL_RETRIES: z.coerce
    .number<string>('expected a whole number')
    .int()
    .min(0)
    .default(2)
    .describe('Further tries after a 429, a 5xx or a failed connection.'),
  MODEL_PRICES: json
    .pipe(z.record(z.string(), price, 'expected a JSON object'))
    .optional()
    .describe('What a million tokens of each model cost, as `{"NAME":{"input":1,"output":4}}`.'),
  MODEL_TEMPERATURE: z.coerce
    .number<string>('expected a number')
    .min(0)
    .max(2)
    .optional()
    .describe("For sampling. Unset, 0 on an OpenAI-compatible server, and otherwise the vendor's default."),
  MODEL_CONTEXT_TOKENS: count
    .default(32_000)
    .describe("The model's context. A prompt's `history` is trimmed to fit it."),
  MODEL_THINKS_FIRST: flag
    .optional()
    .describe('Whether answers begin with thoughts that only a closing `</think>` marks. Unset, a process learns it.'),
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
  EMBEDDING_PROVIDER: provider
    .extract(['openai', 'google', 'azure'])
    .optional()
    .describe("The embedding model's vendor."),
  EMBEDDING_BASE_URL: httpUrl.optional().describe("The vendor's address. With no provider, any OpenAI-compatible API."),
  EMBEDDING_API_KEY: z.string().optional().describe('Its key, if it needs one.'),
  EMBEDDING_MODEL: z.string().default('default').describe('The embedding model. A server with only one ignores it.'),
  EMBEDDING_BATCH_SIZE: count.default(10).describe('Texts per embeddings request.'),
  EMBEDDING_TIMEOUT: duration.prefault('1m').describe('For one embeddings request.'),
  RETAIN_USAGE: duration.prefault('400d').describe('How long the orchestrator keeps the usage of each model call.'),
  DOCUMENTS_ENCODING: z
    .string()
    .refine(isEncoding, 'expected an encoding, such as utf-8, gb18030 or windows-1252')
    .default('utf-8')
    .describe('The encoding of text documents that declare none.'),
};
