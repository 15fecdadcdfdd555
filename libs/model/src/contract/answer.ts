import type { LanguageModelV3GenerateResult } from '@ai-sdk/provider';

/** One answer of a model, whole and as JSON: with its thoughts, the vendor's signatures and the ids of its tool calls. */
export interface Answer extends Pick<LanguageModelV3GenerateResult, 'content' | 'finishReason' | 'providerMetadata'> {
  usage: Omit<LanguageModelV3GenerateResult['usage'], 'raw'>;
  response?: { id?: string; modelId?: string };
}

export interface Usage {
  inputTokens: number;
  outputTokens: number;
}

export function usageOf(...answers: Answer[]): Usage {
  const sum = (kind: keyof Usage) => answers.reduce((all, { usage }) => all + (usage[kind].total ?? 0), 0);
  return { inputTokens: sum('inputTokens'), outputTokens: sum('outputTokens') };
}

export function textOf({ content }: Answer): string {
  return content.map((part) => (part.type === 'text' ? part.text : '')).join('');
}

export function tokens(input?: number, output?: number): Answer['usage'] {
  return {
    inputTokens: { total: input, noCache: undefined, cacheRead: undefined, cacheWrite: undefined },
    outputTokens: { total: output, text: undefined, reasoning: undefined },
  };
}
