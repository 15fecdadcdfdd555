import { activeTrace, inSpan, type Metrics, type Span } from '#telemetry';
import type { ToolResult } from './tools.js';

export interface ModelRequest {
  operation: 'chat' | 'embeddings';
  model: string;
  timeoutMs: number;
  signal?: AbortSignal;
}

interface Usage {
  prompt_tokens?: unknown;
  completion_tokens?: unknown;
}

/** The span and the metrics of one request to a model. */
export class Observation {
  outcome: 'ok' | 'error' | 'aborted' = 'ok';
  usage?: Usage | null;
  private readonly span: Span;
  private readonly startedAt = performance.now();

  constructor(
    private readonly request: ModelRequest,
    private readonly metrics?: Metrics,
  ) {
    const { operation, model } = request;
    const attributes = {
      'gen_ai.operation.name': operation,
      'gen_ai.provider.name': 'openai',
      'gen_ai.request.model': model,
    };
    this.span = activeTrace().start(`${operation} ${model}`, attributes, 'client');
  }

  end(): void {
    const { outcome, usage, metrics } = this;
    const { operation, model } = this.request;
    for (const [type, tokens] of Object.entries({ input: usage?.prompt_tokens, output: usage?.completion_tokens })) {
      if (!isCount(tokens)) continue;
      metrics?.tokens.inc({ model, type }, tokens);
      this.span.set({ [`gen_ai.usage.${type}_tokens`]: tokens });
    }
    metrics?.modelDuration.observe({ model, operation, outcome }, (performance.now() - this.startedAt) / 1000);
    this.span.end(outcome === 'ok' ? undefined : outcome);
  }
}

export async function observeTool<Result extends ToolResult>(
  name: string,
  run: () => Promise<Result>,
): Promise<Result> {
  const attributes = { 'gen_ai.operation.name': 'execute_tool', 'gen_ai.tool.name': name };
  return inSpan(activeTrace(), `execute_tool ${name}`, attributes, async (span) => {
    const result = await run();
    if (result.failed) span.end('tool_error');
    return result;
  });
}

function isCount(value: unknown): value is number {
  return Number.isSafeInteger(value) && (value as number) >= 0;
}
