import { Body, Post } from '@nestjs/common';
import { type Erasure, erasureSchema } from '#api';
import { type Caller, RequireAnyScope, TracedCaller } from '#auth';
import { ApiController, Operation } from '../api/operation.js';
import { type ErasureRequest, erasureRequestSchema } from './erasures.schemas.js';
import { ErasuresService } from './erasures.service.js';

@ApiController('Erasures', 'erasures')
@RequireAnyScope('admin', 'operator')
export class ErasuresController {
  constructor(private readonly erasures: ErasuresService) {}

  @Post()
  @Operation({
    summary: "Erase one user's content",
    description:
      "Cancels and deletes their tasks in every app, and their rows in agents' tables. The audit log, which holds no content, stays valid. Answers 409 while some tasks are still ending: ask again.",
    response: erasureSchema,
  })
  erase(
    @TracedCaller() caller: Caller,
    @Body({ schema: erasureRequestSchema }) request: ErasureRequest,
  ): Promise<Erasure> {
    return this.erasures.erase(caller, request);
  }
}
