import { Injectable } from '@nestjs/common';
import { z } from 'zod';
import { Settings } from '#config';
import { Metrics } from '#telemetry';
import { ModelError } from './model-error.js';
import { ModelServer } from './model-server.js';

const Embeddings = z.object({
  data: z.array(z.object({ index: z.number(), embedding: z.array(z.number()).min(1) })),
});

/** The configured embedding model. */
@Injectable()
export class EmbeddingModel {
  private readonly server: ModelServer;

  constructor(
    private readonly settings: Settings,
    metrics?: Metrics,
  ) {
    const { EMBEDDING_BASE_URL: baseUrl, EMBEDDING_API_KEY: apiKey, CONNECT_TIMEOUT: connectTimeoutMs } = settings;
    this.server = new ModelServer({ baseUrl, apiKey, connectTimeoutMs }, metrics);
  }

  /** Whether a model is configured. It may still be down. */
  get available(): boolean {
    return this.server.configured;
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
    if (vectors.some(({ length }) => length !== vectors[0]?.length)) {
      throw new ModelError('The embeddings differ in length');
    }
    return vectors;
  }

  private async embedBatch(input: string[], signal?: AbortSignal): Promise<Float32Array[]> {
    const { EMBEDDING_MODEL: model, EMBEDDING_TIMEOUT: timeoutMs } = this.settings;
    const exchange = await this.server.begin({ operation: 'embeddings', model, timeoutMs, signal });
    try {
      // Left to itself the client asks for base64, and misreads the plain numbers that many servers send anyway.
      const request = { model, input, encoding_format: 'float' as const };
      const answer = await exchange.client.embeddings.create(request, exchange.options);
      exchange.observation.usage = answer.usage;
      const { data } = Embeddings.parse(answer);
      if (data.length !== input.length) throw new ModelError('The model did not give one embedding for each text');
      return data.sort((a, b) => a.index - b.index).map(({ embedding }) => unitVector(embedding));
    } catch (error) {
      throw exchange.explain(error);
    } finally {
      exchange.observation.end();
    }
  }
}

function unitVector(values: number[]): Float32Array {
  const length = Math.sqrt(values.reduce((sum, value) => sum + value * value, 0)) || 1;
  return Float32Array.from(values, (value) => value / length);
}
