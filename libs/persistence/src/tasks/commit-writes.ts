import type pg from 'pg';
import { sizeOf, type TaskWrite } from './writes.js';

/**
 * Runs `rookery.commit_writes`, which its migration explains. Gives each write's newest sequence number, or undefined
 * where it was refused. A batch holds at most one write for a task.
 */
export async function commitWrites(client: pg.ClientBase, writes: TaskWrite[]): Promise<(number | undefined)[]> {
  const openings: { messageKey?: string }[] = [];
  const appends: { id: string }[] = [];
  const entries: object[] = [];
  const audits: object[] = [];
  const webhooks: object[] = [];

  writes.forEach((write, n) => {
    if (write.kind === 'opening') {
      const { kind: _kind, audit: _audit, webhook: _webhook, ...row } = write;
      openings.push(Object.assign(row, { n }));
    } else {
      const { id, fence, state, at, openCalls, lease, worker, leaseMs, actors } = write;
      const [count, size] = [write.entries.length, sizeOf(write)];
      const row = {
        n,
        id,
        run: fence?.run,
        seq: fence?.seq,
        count,
        size,
        state,
        at,
        openCalls,
        lease,
        worker,
        leaseMs,
        actors,
      };
      appends.push(row);
      write.entries.forEach(({ type, body, messageKey, artifactId }, index) => {
        entries.push({ n, place: index + 1, type, messageKey, artifactId, body });
      });
    }
    write.audit.forEach(({ action, detail }, place) => audits.push({ n, place, action, detail }));
    if (write.webhook) webhooks.push({ n, ...write.webhook });
  });
  openings.sort((a, b) => compare(a.messageKey ?? '', b.messageKey ?? ''));
  appends.sort((a, b) => compare(a.id, b.id));

  const { rows } = await client.query<[number, number]>({
    text: 'SELECT write, head FROM rookery.commit_writes($1, $2, $3, $4, $5, $6)',
    rowMode: 'array',
    values: [
      JSON.stringify(openings),
      JSON.stringify(appends),
      appends.map(({ id }) => id),
      JSON.stringify(entries),
      JSON.stringify(audits),
      JSON.stringify(webhooks),
    ],
  });
  const heads = new Map(rows);
  return writes.map((_, n) => heads.get(n));
}

function compare(a: string, b: string): number {
  return a < b ? -1 : Number(a > b);
}
