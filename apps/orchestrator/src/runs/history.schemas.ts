import { z } from 'zod';
import { runSchema } from '#api';
import { blankless, paging, searchText, updateCursor } from '../api/page.js';

export const searchFields = {
  q: blankless(searchText).describe(
    "A task's or a trace's id, or whole words of a run's request, skills or user, in any case.",
  ),
  calls: blankless(searchText).describe('Runs that were routed to, or called, this `agent`, `skill` or `agent/skill`.'),
};

export const runsQuery = z.strictObject({
  ...searchFields,
  state: blankless(runSchema.shape.state),
  contextId: blankless(searchText),
  ...paging(updateCursor),
});

export const conversationsQuery = z.strictObject(paging(updateCursor));
export const conversationQuery = z.strictObject(paging(z.guid('is not a cursor of this list')));
export const conversationId = searchText.meta({
  description: "A run's `contextId`.",
  example: '01900000-0000-7000-8000-000000000000',
});

export type RunsQuery = z.output<typeof runsQuery>;
export type ConversationsQuery = z.output<typeof conversationsQuery>;
export type ConversationQuery = z.output<typeof conversationQuery>;
