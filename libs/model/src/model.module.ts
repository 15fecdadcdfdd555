import { Global, Module } from '@nestjs/common';
import { SpendingRepository } from '#persistence';
import { ChatModel } from './chat/chat-model.js';
import { EmbeddingModel } from './embeddings/embedding-model.js';
import { Meters } from './usage/meters.js';

@Global()
@Module({
  providers: [ChatModel, EmbeddingModel, Meters, SpendingRepository],
  exports: [ChatModel, EmbeddingModel, Meters],
})
export class ModelModule {}
