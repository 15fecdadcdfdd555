import type { AuditEntry } from '#api';
import { href } from '../route.js';
import { type Columns, noted } from '../ui/table.js';
import { Time } from '../ui/time.js';

const columns: Columns<AuditEntry> = {
  Time: ({ at }) => <Time at={at} />,
  Action: ({ action, taskId }) => (taskId ? <a href={href(`tasks/${taskId}`)}>{action}</a> : action),
  User: ({ subject, actors }) =>
    actors.length > 0 ? noted(subject, `through ${actors.toReversed().join(', ')}`) : subject,
  Tenant: ({ tenant }) => tenant,
  Agent: ({ agent }) => agent,
  Detail: ({ detail }) => describe(detail),
};

/** The props with which a table shows rows of the audit log. */
export const AUDIT_TABLE = {
  columns,
  keyOf: ({ id }: AuditEntry) => id,
  rowClass: 'entry',
  cellClasses: { Detail: 'detail' },
};

function describe(value: unknown, separator = ' · '): string {
  if (Array.isArray(value)) return value.map((item) => describe(item, ', ')).join('; ');
  if (typeof value === 'number') return String(Number(value.toFixed(4)));
  if (typeof value !== 'object') return typeof value === 'string' ? value : JSON.stringify(value);
  return Object.entries(value ?? {})
    .map(([name, field]) => `${name}: ${describe(field, ', ')}`)
    .join(separator);
}
