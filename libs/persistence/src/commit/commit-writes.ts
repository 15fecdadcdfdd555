import type pg from 'pg';
import { arrayLiteral, type Row } from './array-literal.js';
import { COMMIT_WRITES } from './commit-writes.sql.js';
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
  const appends = writes.filter((write) => write.kind === 'append').sort((a, b) => compare(a.id, b.id));
  const openings = writes
    .filter((write) => write.kind === 'opening')
    .sort((a, b) => compare(a.messageKey, b.messageKey));
  const numbered = [...appends, ...openings];

  const entries: Row[] = [];
  const entryBodies: string[] = [];
  const audits: Row[] = [];
  const auditDetails: string[] = [];
  const webhooks: Row[] = [];
  numbered.forEach((write, index) => {
    const n = index + 1;
    if (write.kind === 'append') {
      write.entries.forEach(({ type, body, messageKey, artifactId }, place) => {
        entries.push([n, place + 1, type, messageKey, artifactId]);
        entryBodies.push(body);
      });
    }
    for (const { action, detail = '' } of write.audit) {
      audits.push([n, action]);
      auditDetails.push(detail);
    }
    if (write.webhook) webhooks.push([n, write.webhook.id, write.webhook.version, write.webhook.encrypted]);
  });

  const query = {
    query_timeout: timeoutMs,
    text: `SELECT write, head FROM ${COMMIT_WRITES.name}($1, $2, $3, $4, $5, $6, $7, $8, $9)`,
    rowMode: 'array' as const,
    values: [
      appends.map(({ id }) => id),
      arrayLiteral(appends.map(appendRow)),
      arrayLiteral(entries),
      entryBodies.join('\n'),
      arrayLiteral(openings.map(openingRow)),
      openings.map(({ body }) => body).join('\n'),
      arrayLiteral(audits),
      auditDetails.join('\n'),
      arrayLiteral(webhooks),
    ],
  };
  const { rows } = await client.query<[n: number, head: number]>(query);
  const heads = new Map(rows.map(([n, head]) => [numbered[n - 1], head]));
  return writes.map((write) => heads.get(write));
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
