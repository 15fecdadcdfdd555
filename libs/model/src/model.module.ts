import { Global, Module } from '@nestjs/common';
import { ChatModel } from './chat-model.js';
import { EmbeddingModel } from './embedding-model.js';

@Global()
@Module({ providers: [ChatModel, EmbeddingModel], exports: [ChatModel, EmbeddingModel] })
export class ModelModule {}
