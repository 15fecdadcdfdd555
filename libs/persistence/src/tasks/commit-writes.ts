import type pg from 'pg';
import { type Append, type Opening, sizeOf, type TaskWrite } from './writes.js';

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
  const entries: object[] = [];
  const entryBodies: string[] = [];
  const audits: object[] = [];
  const webhooks: object[] = [];

  writes.forEach((write, n) => {
    if (write.kind === 'opening') {
      openings.push([write, n]);
    } else {
      appends.push([write, n]);
      write.entries.forEach(({ type, body, messageKey, artifactId }, index) => {
        entries.push({ n, place: index + 1, type, messageKey, artifactId });
        entryBodies.push(body);
      });
    }
    write.audit.forEach(({ action, detail }, place) => audits.push({ n, place, action, detail }));
    if (write.webhook) webhooks.push({ n, ...write.webhook });
  });
  openings.sort(([a], [b]) => compare(a.messageKey ?? '', b.messageKey ?? ''));
  appends.sort(([a], [b]) => compare(a.id, b.id));

  const query = {
    query_timeout: timeoutMs,
    text: 'SELECT write, head FROM rookery.commit_writes($1, $2, $3, $4, $5, $6, $7, $8)',
    rowMode: 'array' as const,
    values: [
      JSON.stringify(openings.map(openingRow)),
      openings.map(([{ body }]) => body).join('\n'),
      JSON.stringify(appends.map(appendRow)),
      appends.map(([{ id }]) => id),
      JSON.stringify(entries),
      entryBodies.join('\n'),
      JSON.stringify(audits),
      JSON.stringify(webhooks),
    ],
  };
  const heads = new Map((await client.query<[number, number]>(query)).rows);
  return writes.map((_, n) => heads.get(n));
}

function openingRow([{ task, state, at, actors, worker, leaseMs, messageKey }, n]: [Opening, number]): object {
  return Object.assign({ n, state, at, actors, worker, leaseMs, messageKey }, task);
}

function appendRow([write, n]: [Append, number]): object {
  const { id, fence, state, at, openCalls, lease, worker, leaseMs, actors } = write;
  const [count, size] = [write.entries.length, sizeOf(write)];
  return { n, id, run: fence?.run, seq: fence?.seq, count, size, state, at, openCalls, lease, worker, leaseMs, actors };
}

function compare(a: string, b: string): number {
  return a < b ? -1 : Number(a > b);
}
