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

function describe(value: unknown, separator = ' · '): string {
  if (Array.isArray(value)) return value.map((item) => describe(item, ', ')).join('; ');
  if (typeof value === 'number') return String(Number(value.toFixed(4)));
  if (typeof value !== 'object') return typeof value === 'string' ? value : JSON.stringify(value);
  return Object.entries(value ?? {})
    .map(([name, field]) => `${name}: ${describe(field, ', ')}`)
    .join(separator);
}
