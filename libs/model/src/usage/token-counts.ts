import type { SharedV3ProviderOptions } from '@ai-sdk/provider';

/** What a vendor adds to a prompt to explain its tools. */
const TOOL_PREAMBLE_TOKENS = 600;
/** A file's tokens depend on its pixels or pages, which only the vendor counts. */
const TOKENS_PER_FILE = 5000;
const DEFAULT_THINKING_TOKENS = 1024;
const PDF_BYTES_PER_TOKEN = 20;
/** Few for English, and right for Chinese. */
const BYTES_PER_TOKEN = 3;

type PromptPart = { type?: string; data?: { length?: number }; mediaType?: string };

function measure(value: unknown): { bytes: number; fileTokens: number } {
  let [fileTokens, toolBytes] = [0, 0];
  const json = JSON.stringify(value, (_name, part: PromptPart | null) => {
    // A tool's arguments and JSON go as text, even where they have the fields of a file.
    if (part?.type === 'tool-call' || part?.type === 'json' || part?.type === 'error-json') {
      toolBytes += Buffer.byteLength(JSON.stringify(part));
      return undefined;
    }
    if (typeof part?.mediaType !== 'string' || !part.data || part.mediaType.startsWith('text/')) return part;
    const paged = part.mediaType === 'application/pdf' ? (part.data.length ?? 0) / PDF_BYTES_PER_TOKEN : 0;
    fileTokens += Math.ceil(Math.max(TOKENS_PER_FILE, paged));
    return undefined;
  });
  return { bytes: Buffer.byteLength(json) + toolBytes, fileTokens };
}

/** An upper bound for text, since a token is at least a byte, and the JSON around each message outweighs its markers. */
export function mostTokens(request: { prompt: unknown; tools?: unknown[]; responseFormat?: unknown }): number {
  const { prompt, tools, responseFormat } = request;
  const { bytes, fileTokens } = measure([prompt, tools, responseFormat]);
  return bytes + fileTokens + (tools?.length || responseFormat ? TOOL_PREAMBLE_TOKENS : 0);
}

/** The tokens for thoughts that Anthropic's provider allows on top of `maxOutputTokens`. Others count them within it. */
export function addedThinkingTokens(provider: string, options: SharedV3ProviderOptions = {}): number {
  const thinking = options.anthropic?.thinking as { type?: string; budgetTokens?: number } | undefined;
  if (!provider.includes('anthropic') || thinking?.type !== 'enabled') return 0;
  return thinking.budgetTokens ?? DEFAULT_THINKING_TOKENS;
}

export function likelyTokens(value: unknown): number {
  const { bytes, fileTokens } = measure(value);
  return Math.ceil(bytes / BYTES_PER_TOKEN) + fileTokens;
}
