import { Injectable } from '@nestjs/common';
import { Settings } from '#config';
import { Metrics } from '#telemetry';
import { meteredCall } from '../calls/metered-call.js';
import { tokens } from '../contract/answer.js';
import { ModelError } from '../contract/model-error.js';
import { meterOf } from '../usage/meters.js';
import { likelyTokens, mostTokens } from '../usage/token-counts.js';
import { embeddingEndpoint } from '../vendors/endpoints.js';
import { ModelServer } from '../vendors/model-server.js';

/** The configured embedding model. */
@Injectable()
export class EmbeddingModel {
  private readonly server?: ModelServer;

  constructor(
    private readonly settings: Settings,
    private readonly metrics?: Metrics,
  ) {
    const endpoint = embeddingEndpoint(settings);
    this.server = endpoint && new ModelServer(endpoint, settings);
  }

  /** Whether a model is configured. It may still be down. */
  get available(): boolean {
    return this.server !== undefined;
  }

  /**
   * A vector for each text, in order, scaled to length 1: a dot product of two is their cosine.
   * @throws ModelError
   */
  async embed(texts: readonly string[], signal?: AbortSignal): Promise<Float32Array[]> {
    const size = this.settings.EMBEDDING_BATCH_SIZE;
    const vectors: Float32Array[] = [];
    for (let start = 0; start < texts.length; start += size) {
      vectors.push(...(await this.embedBatch(texts.slice(start, start + size), signal)));
    }
    if (vectors.some(({ length }) => length === 0 || length !== vectors[0]?.length)) {
      throw new ModelError('The embeddings are empty, or differ in length');
    }
    return vectors;
  }

  private async embedBatch(values: string[], signal?: AbortSignal): Promise<Float32Array[]> {
    const { server, settings, metrics } = this;
    if (!server) throw new ModelError('No model is configured');
    const model = (await server.provider()).embeddingModel(settings.EMBEDDING_MODEL);
    const request = {
      operation: 'embeddings' as const,
      provider: server.providerName,
      model: model.modelId,
      apiKey: server.endpoint.apiKey,
      meter: { settings, metrics, reserve: meterOf()?.reserve },
      most: { inputTokens: mostTokens({ prompt: values }), outputTokens: 0 },
      timeoutMs: settings.EMBEDDING_TIMEOUT,
      signal,
    };
    return meteredCall(request, async (attempt) => {
      const { embeddings, usage, response } = await model.doEmbed({ values, abortSignal: attempt.signal });
      attempt.received(() => ({ usage: tokens(usage?.tokens || likelyTokens(values)) }));
      if (embeddings.length !== values.length)
        throw new ModelError('The model did not give one embedding for each text');
      // The providers keep the server's order, which only `index` vouches for. Gemini leaves out an index of 0.
      const listed = (response?.body as { data?: { index?: number }[] } | undefined)?.data;
      const placed = embeddings.map((vector, place) => ({ vector, index: listed?.[place]?.index ?? 0 }));
      return placed.sort((a, b) => a.index - b.index).map(({ vector }) => unitVector(vector));
    });
  }
}

function unitVector(values: number[]): Float32Array {
  const length = Math.sqrt(values.reduce((sum, value) => sum + value * value, 0)) || 1;
  return Float32Array.from(values, (value) => value / length);
}
