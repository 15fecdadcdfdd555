import type pg from 'pg';
import { isDirect } from '../direct-connections.js';
import { COMMIT_WRITES } from './commit-writes.sql.js';
import { type Row, Rows } from './rows.js';
import { type Append, type Opening, sizeOf, type TaskWrite } from './writes.js';

/**
 * Runs `COMMIT_WRITES`. Gives each write's newest sequence number, or undefined
 * where it was refused. A batch holds at most one write for a task.
 */
export async function commitWrites(
  client: pg.ClientBase,
  writes: TaskWrite[],
  timeoutMs?: number,
): Promise<(number | undefined)[]> {
  const numbered = writes.toSorted(lockOrder);
  const query = {
    query_timeout: timeoutMs,
    name: isDirect(client) ? COMMIT_WRITES.name : undefined,
    text: `SELECT ${COMMIT_WRITES.name}($1, $2, $3, $4, $5, $6, $7, $8, $9) AS heads`,
    values: argumentsOf(numbered),
  };
  const { heads } = (await client.query<{ heads: (number | null)[] }>(query)).rows[0]!;
  const byWrite = new Map(heads.map((head, index) => [numbered[index], head]));
  return writes.map((write) => byWrite.get(write) ?? undefined);
}

/** Appends by their tasks, and then openings by their messages. */
function lockOrder(a: TaskWrite, b: TaskWrite): number {
  if (a.kind === 'append') return b.kind === 'append' ? compare(a.id, b.id) : -1;
  return b.kind === 'opening' ? compare(a.messageKey, b.messageKey) : 1;
}

function argumentsOf(numbered: TaskWrite[]): string[] {
  const appendIds: string[] = [];
  const [appends, entries, openings, audits, webhooks] = [new Rows(), new Rows(), new Rows(), new Rows(), new Rows()];
  let n = 0;
  for (const write of numbered) {
    n++;
    if (write.kind === 'opening') {
      openings.add(openingRow(write), write.body);
    } else {
      appendIds.push(write.id);
      appends.add(appendRow(write));
      let place = 0;
      for (const { type, body, messageKey, artifactId } of write.entries)
        entries.add([n, ++place, type, messageKey, artifactId], body);
    }
    for (const { action, detail } of write.audit) audits.add([n, action], detail);
    if (write.webhook) webhooks.add([n, write.webhook.id, write.webhook.version, write.webhook.encrypted]);
  }
  // prettier-ignore
  return [
    `{${appendIds.join()}}`, appends.array, entries.array, entries.lines,
    openings.array, openings.lines, audits.array, audits.lines, webhooks.array,
  ];
}

/** A row's columns are in the order in which the function reads them. */
function appendRow(append: Append): Row {
  const { expected, entries, state, at, openCalls, lease, worker, leaseMs, actors, wakeAt, undo } = append;
  return [
    expected?.fence,
    expected?.seq,
    entries.length,
    sizeOf(append) + (append.cutSize ?? 0),
    state,
    at,
    openCalls,
    lease,
    worker,
    leaseMs,
    actors,
    wakeAt,
    undo,
  ];
}

function openingRow({ task, state, at, worker, leaseMs, messageKey, actors, cutSize = 0 }: Opening): Row {
  const { id, agent, skill, contextId, hidden, owner, tenant, issuer, subject, actor, traceId } = task;
  // prettier-ignore
  return [
    id, agent, skill, contextId, hidden, owner, tenant, issuer, subject, actor, traceId,
    state, at, worker, leaseMs, messageKey, actors, task.rootId, task.versionRange, cutSize,
  ];
}

function compare(a = '', b = ''): number {
  return a < b ? -1 : Number(a > b);
}
