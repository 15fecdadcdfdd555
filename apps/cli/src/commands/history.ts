import type { ConversationSummary, RunSummary } from '#api';
import { count } from '#config';
import { connect } from '../client/connect.js';
import { CommandGroup } from '../command-group.js';
import { clientCommand, type ConnectionOptions, examples, parsedBy } from '../options.js';
import { printList, printResult } from '../terminal/output.js';

type ListOptions = ConnectionOptions & { limit: number; search?: string; state?: string };

/** A request's beginning, for a table's cell. */
export const headline = (request = '') => request.replace(/\s+/g, ' ').slice(0, 60);

const listing = (name: string) =>
  clientCommand(name).option('--limit <count>', 'the most to list', parsedBy(count), 20);

export const runs = listing('runs')
  .description('list your own runs')
  .option('--search <words>', "an id, or words of a run's request or skills")
  .option('--state <state>', 'only those in this state')
  .addHelpText('after', examples('runs', 'runs --search invoice --state failed'))
  .action(async ({ url, json, limit, search, state }: ListOptions) => {
    printList(
      await (await connect({ url })).list<RunSummary>('/runs', { q: search, state }, limit),
      ({ taskId: id, updatedAt: updated, state, request }) => ({ id, updated, state, request: headline(request) }),
      { json, empty: 'There is no run that matches.' },
    );
  });

const list = listing('list')
  .description('list your conversations, the most recent first')
  .action(async ({ url, json, limit }: ListOptions) => {
    printList(
      await (await connect({ url })).list<ConversationSummary>('/conversations', {}, limit),
      ({ contextId: id, updatedAt: updated, state, title }) => ({ id, updated, state, title }),
      { json, empty: 'You have no conversation.' },
    );
  });

const show = clientCommand('show')
  .description("show a conversation's latest requests and answers")
  .argument('<id>')
  .action(async (id: string, options: ConnectionOptions) => {
    const conversation = await (await connect(options)).conversations.get(id);
    const exchanges = conversation.runs.map(({ request, answer, state }) => `> ${request}\n${answer || `(${state})`}`);
    printResult(conversation, exchanges.join('\n\n'), options);
  });

export const conversations = new CommandGroup('conversations', [list, show])
  .description('list and read your conversations')
  .addHelpText('after', examples('conversations', 'conversations show ID'));
