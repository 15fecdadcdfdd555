import { Injectable, NotFoundException } from '@nestjs/common';
import { joinChunks } from '#agent';
import type { Conversation, ConversationRun, ConversationSummary, Page, RunSummary } from '#api';
import type { Caller } from '#auth';
import {
  ConversationRepository,
  Database,
  RunIndexRepository,
  type StoredTask,
  TaskRepository,
  TaskSearchRepository,
} from '#persistence';
import { LogReader, type RequestContext, type TaskRecord, visibilityOf } from '#runtime';
import { pageOf, updateCursorOf } from '../api/page.js';
import { DEFAULT_SKILL, ORCHESTRATOR } from '../names.js';
import type { ConversationQuery, ConversationsQuery, RunsQuery } from './history.schemas.js';
import { requestIn, shortened } from './request-text.js';
import { searchFor } from './run-terms.js';
import { runStateOf, runView } from './run-view.js';

const LONGEST_TITLE = 100;
/** A page of a conversation ends early once its runs hold this much. */
const PAGE_BYTES = 16 * 1024 * 1024;

/** A caller's own runs and conversations. */
@Injectable()
export class HistoryService {
  constructor(
    private readonly database: Database,
    private readonly tasks: TaskRepository,
    private readonly search: TaskSearchRepository,
    private readonly contexts: ConversationRepository,
    private readonly index: RunIndexRepository,
    private readonly logReader: LogReader,
  ) {}

  async runs(caller: Caller, query: RunsQuery): Promise<Page<RunSummary>> {
    const { items, nextCursor } = pageOf(
      await this.database.readFor(caller, () => this.find(caller, query)),
      query.limit,
      updateCursorOf,
    );
    const previews = await this.index.previews(items.map(({ id }) => id));
    const summaryOf = ({
      id,
      contextId,
      traceId,
      state,
      createdAt,
      updatedAt,
    }: (typeof items)[number]): RunSummary => ({
      taskId: id,
      contextId,
      traceId,
      state: runStateOf(state),
      request: requestIn(previews.get(id)!.opening),
      skills: previews.get(id)!.skills,
      createdAt: createdAt.toISOString(),
      updatedAt: updatedAt.toISOString(),
    });
    return { items: items.map(summaryOf), nextCursor };
  }

  async conversations(caller: Caller, { limit, cursor }: ConversationsQuery): Promise<Page<ConversationSummary>> {
    const found = await this.database.readFor(caller, () =>
      this.contexts.latest(visibilityOf(ORCHESTRATOR, caller), limit + 1, cursor),
    );
    const { items, nextCursor } = pageOf(found, limit, updateCursorOf);
    const previews = await this.index.previews(items.map(({ firstId }) => firstId));
    const summaryOf = ({ contextId, firstId, skill, state, updatedAt }: (typeof items)[number]) => ({
      contextId,
      title: titleOf(previews.get(firstId)!, skill),
      state: runStateOf(state),
      updatedAt: updatedAt.toISOString(),
    });
    return { items: items.map(summaryOf), nextCursor };
  }

  async conversation(
    { caller, memory }: RequestContext,
    contextId: string,
    { limit, cursor }: ConversationQuery,
  ): Promise<Conversation> {
    const visibility = visibilityOf(ORCHESTRATOR, caller);
    const read = (order: 'ASC' | 'DESC', most: number, before?: string) =>
      this.database.readFor(caller, () => this.contexts.tasks(visibility, contextId, { order, limit: most, before }));
    const [[first], latest] = await Promise.all([read('ASC', 1), read('DESC', limit + 1, cursor)]);
    if (!first) throw new NotFoundException('Conversation not found');
    let bytes = 0;
    const fitting = latest.filter(({ size }) => (bytes += size) - size < PAGE_BYTES).length;
    const { items, nextCursor } = pageOf(latest, Math.min(limit, fitting), ({ id }) => id);
    const runs: ConversationRun[] = [];
    for (const task of items.reverse())
      runs.push(conversationRun(await this.logReader.load(task, task.seq, memory?.loading)));
    const title = titleOf((await this.index.previews([first.id])).get(first.id)!, first.skill);
    return { contextId, title, runs, nextCursor };
  }

  private async find(caller: Caller, { limit, cursor, state, contextId, ...query }: RunsQuery) {
    const visibility = visibilityOf(ORCHESTRATOR, caller);
    const { tenant } = caller;
    const search = searchFor(query, { within: { tenant, owner: visibility.owner }, reads: tenant });
    if (Object.keys(search).length > 0)
      return this.search.search({ ...search, ...visibility, state, contextId, before: cursor?.id }, limit + 1);
    return (await this.tasks.list(visibility, { state, contextId }, limit + 1, cursor)) as (StoredTask & {
      createdAt: Date;
    })[];
  }
}

function titleOf({ opening, skills }: { opening: string; skills: string[] }, skill: string): string {
  const subject = skill === DEFAULT_SKILL ? (skills[0] ?? 'Untitled') : skill;
  return shortened(requestIn(opening).replace(/\s+/g, ' ').trim() || subject, LONGEST_TITLE);
}

function conversationRun(record: TaskRecord): ConversationRun {
  const { history, turns, state } = record;
  let place = -1;
  return {
    ...runView(record),
    turns: turns.map(({ message: { messageId, parts }, at }) => {
      place = history.findIndex((message, index) => index > place && message.messageId === messageId);
      return { messageId, question: history[place - 1]?.parts, parts, at };
    }),
    artifacts:
      state === 'completed'
        ? undefined
        : record.toTask(0).artifacts?.map((artifact) => ({ ...artifact, parts: joinChunks(artifact.parts) })),
  };
}
