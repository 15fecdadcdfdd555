import { Injectable } from '@nestjs/common';
import { z } from 'zod';
import { Settings } from '#config';
import { ModelError } from './model-error.js';
import { ModelServer } from './model-server.js';

const Embeddings = z.object({
  data: z.array(z.object({ index: z.number(), embedding: z.array(z.number()).min(1) })),
});

/** The configured embedding model. */
@Injectable()
export class EmbeddingModel {
  private readonly server: ModelServer;

  constructor(private readonly settings: Settings) {
    const { EMBEDDING_BASE_URL: baseUrl, EMBEDDING_API_KEY: apiKey, CONNECT_TIMEOUT: connectTimeoutMs } = settings;
    this.server = new ModelServer({ baseUrl, apiKey, connectTimeoutMs });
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
    const exchange = await this.server.begin(this.settings.EMBEDDING_TIMEOUT, signal);
    try {
      // Left to itself the client asks for base64, and misreads the plain numbers that many servers send anyway.
      const request = { model: this.settings.EMBEDDING_MODEL, input, encoding_format: 'float' as const };
      const { data } = Embeddings.parse(await exchange.client.embeddings.create(request, exchange.options));
      if (data.length !== input.length) throw new ModelError('The model did not give one embedding for each text');
      return data.sort((a, b) => a.index - b.index).map(({ embedding }) => unitVector(embedding));
    } catch (error) {
      throw exchange.explain(error);
    }
  }
}

function unitVector(values: number[]): Float32Array {
  const length = Math.sqrt(values.reduce((sum, value) => sum + value * value, 0)) || 1;
  return Float32Array.from(values, (value) => value / length);
}
