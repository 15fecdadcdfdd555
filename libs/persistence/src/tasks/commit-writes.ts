import type pg from 'pg';
import { type Append, type Opening, sizeOf, type TaskWrite } from './writes.js';

type Row = (string | number | boolean | undefined)[];

/**
 * Runs `rookery.commit_writes`, which its migration explains. Gives each write's newest sequence number, or undefined
 * where it was refused. A batch holds at most one write for a task.
 */
export async function commitWrites(
  client: pg.ClientBase,
  writes: TaskWrite[],
  timeoutMs?: number,
): Promise<(number | undefined)[]> {
  const openings: [Opening, n: number][] = [];
  const appends: [Append, n: number][] = [];
  const entries: Row[] = [];
  const entryBodies: string[] = [];
  const audits: Row[] = [];
  const webhooks: Row[] = [];

  writes.forEach((write, n) => {
    if (write.kind === 'opening') {
      openings.push([write, n]);
    } else {
      appends.push([write, n]);
      write.entries.forEach(({ type, body, messageKey, artifactId }, index) => {
        entries.push([n, index + 1, type, messageKey, artifactId]);
        entryBodies.push(body);
      });
    }
    for (const { action, detail } of write.audit) audits.push([n, action, detail]);
    if (write.webhook) webhooks.push([n, write.webhook.id, write.webhook.version, write.webhook.sealed]);
  });
  openings.sort(([a], [b]) => compare(a.messageKey ?? '', b.messageKey ?? ''));
  appends.sort(([a], [b]) => compare(a.id, b.id));

  const query = {
    query_timeout: timeoutMs,
    text: 'SELECT write, head FROM rookery.commit_writes($1, $2, $3, $4, $5, $6, $7, $8)',
    rowMode: 'array' as const,
    values: [
      appends.map(appendRow),
      appends.map(([{ id }]) => id),
      entries,
      entryBodies.join('\n'),
      openings.map(openingRow),
      openings.map(([{ body }]) => body).join('\n'),
      audits,
      webhooks,
    ],
  };
  const heads = new Map((await client.query<[number, number]>(query)).rows);
  return writes.map((_, n) => heads.get(n));
}

function appendRow([write, n]: [Append, number]): Row {
  const { fence, entries, state, at, openCalls, lease, worker, leaseMs, actors } = write;
  return [
    n,
    fence?.run,
    fence?.seq,
    entries.length,
    sizeOf(write),
    state,
    at,
    openCalls,
    lease,
    worker,
    leaseMs,
    actors,
  ];
}

function openingRow([{ task, state, at, worker, leaseMs, messageKey, actors }, n]: [Opening, number]): Row {
  const { id, agent, skill, contextId, hidden, owner, tenant, issuer, subject, actor, traceId } = task;
  return [
    n,
    id,
    agent,
    skill,
    contextId,
    hidden,
    owner,
    tenant,
    issuer,
    subject,
    actor,
    traceId,
    state,
    at,
    worker,
    leaseMs,
    messageKey,
    actors,
  ];
}

function compare(a: string, b: string): number {
  return a < b ? -1 : Number(a > b);
}
