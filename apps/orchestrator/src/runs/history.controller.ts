import { Get, Param, Query } from '@nestjs/common';
import { conversationSchema, conversationSummarySchema, pageSchema, runSummarySchema } from '#api';
import { type Caller, CurrentCaller, RequireScopes } from '#auth';
import type { RequestContext } from '#runtime';
import { ApiController, Operation } from '../api/operation.js';
import { ApiContext } from './api-context.js';
import {
  conversationId,
  conversationQuery,
  type ConversationQuery,
  conversationsQuery,
  type ConversationsQuery,
  runsQuery,
  type RunsQuery,
} from './history.schemas.js';
import { HistoryService } from './history.service.js';

@ApiController('Runs')
@RequireScopes('a2a')
export class HistoryController {
  constructor(private readonly history: HistoryService) {}

  @Get('runs')
  @Operation({
    summary: 'List runs',
    description: 'Your own, the most recently updated first. With `q` or `calls`, the newest first.',
    response: pageSchema(runSummarySchema),
  })
  runs(@CurrentCaller() caller: Caller, @Query({ schema: runsQuery }) query: RunsQuery) {
    return this.history.runs(caller, query);
  }

  @Get('conversations')
  @Operation({
    summary: 'List conversations',
    description: 'Your own, the most recent first, each with the state of its last run.',
    response: pageSchema(conversationSummarySchema),
  })
  conversations(@CurrentCaller() caller: Caller, @Query({ schema: conversationsQuery }) query: ConversationsQuery) {
    return this.history.conversations(caller, query);
  }

  @Get('conversations/:contextId')
  @Operation({
    summary: 'Get a conversation',
    description: 'Its latest runs, oldest first, with all that you said in them.',
    response: conversationSchema,
  })
  conversation(
    @ApiContext() context: RequestContext,
    @Param('contextId', { schema: conversationId }) id: string,
    @Query({ schema: conversationQuery }) query: ConversationQuery,
  ) {
    return this.history.conversation(context, id, query);
  }
}
