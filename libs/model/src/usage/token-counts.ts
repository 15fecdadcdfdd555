/** What a vendor adds to a prompt to explain its tools. */
const TOOL_PREAMBLE_TOKENS = 600;
/** A file's tokens depend on its pixels or pages, which only the vendor counts. */
const TOKENS_PER_FILE = 5000;
const PDF_BYTES_PER_TOKEN = 20;
/** Few for English, and right for Chinese. */
const BYTES_PER_TOKEN = 3;

function measure(value: unknown): { bytes: number; fileTokens: number } {
  let fileTokens = 0;
  const json = JSON.stringify(value, (_name, part: { data?: { length?: number }; mediaType?: string } | null) => {
    if (typeof part?.mediaType !== 'string' || !part.data || part.mediaType.startsWith('text/')) return part;
    const paged = part.mediaType === 'application/pdf' ? (part.data.length ?? 0) / PDF_BYTES_PER_TOKEN : 0;
    fileTokens += Math.ceil(Math.max(TOKENS_PER_FILE, paged));
    return undefined;
  });
  return { bytes: Buffer.byteLength(json), fileTokens };
}

/** An upper bound for text, since a token is at least a byte, and the JSON around each message outweighs its markers. */
export function mostTokens(request: { prompt: unknown; tools?: unknown[]; responseFormat?: unknown }): number {
  const { prompt, tools, responseFormat } = request;
  const { bytes, fileTokens } = measure([prompt, tools, responseFormat]);
  return bytes + fileTokens + (tools?.length || responseFormat ? TOOL_PREAMBLE_TOKENS : 0);
}

export function likelyTokens(value: unknown): number {
  const { bytes, fileTokens } = measure(value);
  return Math.ceil(bytes / BYTES_PER_TOKEN) + fileTokens;
}
