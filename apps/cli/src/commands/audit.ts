import { pipeline } from 'node:stream/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Command, Option } from 'commander';
import type { AuditEntry, Page } from '#api';
import { count } from '#config';
import type { Query, RookeryClient } from '#rest-client';
import { connect } from '../client/connect.js';
import { CommandGroup } from '../command-group.js';
import { clientCommand, type ConnectionOptions, examples, moment, parsedBy } from '../options.js';
import { print, printList, table } from '../terminal/output.js';
import { verify } from './audit-verify.js';

type FilterOptions = ConnectionOptions &
  Partial<Record<'search' | 'task' | 'trace' | 'action' | 'agent' | 'sub' | 'tenant' | 'since' | 'until', string>>;

const FOLLOW_EVERY_MS = 1000;

const rowOf = ({ id, at, action, subject, actors, agent, taskId, detail }: AuditEntry) => ({
  id,
  at,
  action,
  by: [subject, ...actors.toReversed()].join(' > '),
  agent,
  task: taskId,
  detail: detail === null ? null : JSON.stringify(detail),
});

function filtered(name: string): Command {
  return clientCommand(name)
    .option('--task <id>', 'a task, and every task that it delegated to')
    .option('--search <words>', "words in a row's detail, such as a booking's number")
    .option('--trace <id>', 'one trace')
    .option('--action <action>', 'such as task.failed, or task for all of that kind')
    .option('--agent <name>', 'one agent')
    .option('--sub <name>', 'one user')
    .option('--tenant <tenant>', 'one tenant')
    .option('--since <when>', 'a date, a time with its zone, or how long ago, such as 2h', parsedBy(moment))
    .option('--until <when>', 'the same, and exclusive', parsedBy(moment));
}

function queryOf({ search, task, trace, action, agent, sub, tenant, since, until }: FilterOptions): Query {
  return { q: search, taskId: task, traceId: trace, action, agent, subject: sub, tenant, since, until };
}

const list = filtered('list')
  .description('show the newest rows')
  .option('--limit <rows>', 'how many', parsedBy(count), 50)
  .option('--follow', 'go on showing rows as they are sealed; with --json, one a line')
  .action(async (options: FilterOptions & { limit: number; follow?: boolean }) => {
    const api = await connect(options);
    const query = { ...queryOf(options), sealed: options.follow };
    const newest = { ...query, order: 'desc', limit: Math.min(options.limit, 500) };
    const entries = (await api.list<AuditEntry>('/audit', newest, options.limit)).reverse();
    if (options.follow) await follow(api, query, entries, options);
    else printList(entries, rowOf, options);
  });

async function follow(
  api: RookeryClient,
  query: Query,
  first: AuditEntry[],
  { json }: ConnectionOptions,
): Promise<never> {
  let cursor: string | undefined;
  for (let entries = first; ;) {
    for (const entry of entries) print(json ? JSON.stringify(entry) : table([Object.values(rowOf(entry))]));
    cursor = entries.at(-1)?.id ?? cursor;
    if (entries.length === 0) await sleep(FOLLOW_EVERY_MS);
    ({ items: entries } = await api.get<Page<AuditEntry>>('/audit', { ...query, cursor, limit: 500 }));
  }
}

const exportRows = filtered('export')
  .description('write every matching row to stdout')
  .addOption(new Option('--format <format>', 'JSON Lines or CSV').choices(['jsonl', 'csv']).default('jsonl'))
  .action(async (options: FilterOptions & { format: string }) => {
    const api = await connect(options);
    const { body } = await api.request('GET', '/audit/export', {
      query: { ...queryOf(options), format: options.format },
    });
    if (body) await pipeline(body, process.stdout, { end: false });
  });

export const audit = new CommandGroup('audit', [list, exportRows, verify])
  .summary('read, export and verify the audit log')
  .addHelpText(
    'after',
    examples(
      'audit --task ID',
      'audit --action request.refused --follow',
      'audit export --format csv --since 30d',
      'audit verify',
    ),
  );
