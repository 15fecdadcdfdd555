import type { AuditEntry } from '#api';
import { href } from '../route.js';
import { Table } from '../ui/layout.js';
import { Time } from '../ui/time.js';

export function AuditTable({ entries }: { entries: AuditEntry[] }) {
  return (
    <Table columns={['Time', 'Action', 'User', 'Tenant', 'Agent', 'Detail']}>
      {entries.map(({ id, at, action, subject, tenant, actors, agent, taskId, detail }) => (
        <tr key={id} class="entry">
          <td>
            <Time at={at} />
          </td>
          <td>{taskId ? <a href={href(`tasks/${taskId}`)}>{action}</a> : action}</td>
          <td>
            {subject}
            {actors.length > 0 && <small>through {actors.toReversed().join(', ')}</small>}
          </td>
          <td>{tenant}</td>
          <td>{agent}</td>
          <td class="detail">{describe(detail)}</td>
        </tr>
      ))}
    </Table>
  );
}

function describe(detail: unknown): string {
  const fields = Object.entries(detail ?? {});
  return fields
    .map(([name, value]) => `${name}: ${typeof value === 'string' ? value : JSON.stringify(value)}`)
    .join(' · ');
}
