import { activeTrace, inSpan, type Metrics, type Span, type SpanAttributes } from '#telemetry';
import type { Answer } from '../contract/answer.js';

export interface ObservedRequest {
  operation: 'chat' | 'embeddings';
  provider: string;
  model: string;
  attributes?: SpanAttributes;
}

/** The span and the metrics of one call of a model, by OpenTelemetry's conventions for generative AI. */
export class Observation {
  private readonly span: Span;
  private readonly startedAt = performance.now();

  constructor(
    private readonly request: ObservedRequest,
    private readonly metrics?: Metrics,
  ) {
    const { operation, provider, model } = request;
    const attributes = {
      'gen_ai.operation.name': operation,
      'gen_ai.provider.name': provider,
      'gen_ai.request.model': model,
      ...request.attributes,
    };
    this.span = activeTrace().start(`${operation} ${model}`, attributes, 'client');
  }

  /** `errorType` is the server's status, `timeout`, `aborted` or the like. */
  end({ usage, response, finishReason }: Partial<Answer>, errorType?: string): void {
    const { operation, model } = this.request;
    const [input, output] = [usage?.inputTokens.total, usage?.outputTokens.total];
    if (input !== undefined) this.metrics?.tokens.inc({ model, type: 'input' }, input);
    if (output !== undefined) this.metrics?.tokens.inc({ model, type: 'output' }, output);
    const outcome = errorType === undefined ? 'ok' : errorType === 'aborted' ? errorType : 'error';
    this.metrics?.modelDuration.observe({ model, operation, outcome }, (performance.now() - this.startedAt) / 1000);
    this.span.set({
      'gen_ai.response.id': response?.id,
      'gen_ai.response.model': response?.modelId,
      'gen_ai.response.finish_reasons': finishReason && [finishReason.raw ?? finishReason.unified],
      'gen_ai.usage.input_tokens': input,
      'gen_ai.usage.output_tokens': output,
      'gen_ai.usage.cache_read.input_tokens': usage?.inputTokens.cacheRead || undefined,
      'gen_ai.usage.cache_creation.input_tokens': usage?.inputTokens.cacheWrite || undefined,
      'gen_ai.usage.reasoning.output_tokens': usage?.outputTokens.reasoning || undefined,
    });
    this.span.end(errorType);
  }
}

export function observeTool<Result>(
  name: string,
  run: () => Promise<Result>,
  hasFailed: (result: Result) => boolean | undefined = (result) => (result as { failed?: boolean }).failed,
): Promise<Result> {
  const attributes = {
    'gen_ai.operation.name': 'execute_tool',
    'gen_ai.tool.name': name,
    'gen_ai.tool.type': 'function',
  };
  return inSpan(activeTrace(), `execute_tool ${name}`, attributes, async (span) => {
    const result = await run();
    if (hasFailed(result)) span.end('tool_error');
    return result;
  });
}
