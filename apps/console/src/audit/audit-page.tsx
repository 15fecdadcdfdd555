import { useRef } from 'preact/hooks';
import { save } from '../content/files.js';
import type { Route } from '../route.js';
import { rookery, statusOf } from '../session/session.js';
import { fieldsOf, type Filter, Filters } from '../ui/forms.js';
import { always, useAction, useLoad } from '../ui/hooks.js';
import { Heading } from '../ui/layout.js';
import { Empty, Loaded, Problem } from '../ui/states.js';
import { PagedTable } from '../ui/table.js';
import { AUDIT_TABLE } from './audit-table.js';

const FILTERS: Filter[] = [
  { name: 'q', label: 'Words in the detail' },
  { name: 'action', label: 'Action' },
  { name: 'agent', label: 'Agent' },
  { name: 'subject', label: 'User' },
  { name: 'tenant', label: 'Tenant' },
  { name: 'taskId', label: 'Task' },
  { name: 'since', label: 'Since (UTC)', type: 'date' },
  { name: 'until', label: 'Before (UTC)', type: 'date' },
];

export function AuditPage({ query }: Route) {
  const log = useLoad((options) => rookery.audit.list({ ...query, order: 'desc' }, options), [query], always);
  const filters = useRef<HTMLFormElement>(null);
  // What is typed counts, also if it has not been applied yet.
  const download = useAction(async () =>
    save(await rookery.audit.export({ ...fieldsOf(filters.current!), format: 'csv' }), 'audit.csv'),
  );
  if (statusOf(log.error) === 403)
    return (
      <>
        <Heading title="Audit log" />
        <Loaded from={log}>{() => null}</Loaded>
      </>
    );
  return (
    <>
      <Heading title="Audit log" about="Who did what, and through which agents. It holds no message content.">
        <button aria-busy={download.busy} onClick={() => download.run()}>
          Export as CSV
        </button>
      </Heading>
      <Problem message={download.error?.message} />
      <Filters path="audit" filters={FILTERS} query={query} formRef={filters} />
      <PagedTable from={log} path="audit" query={query} {...AUDIT_TABLE}>
        <Empty title="No entries found">Change the filters. An action may be a whole kind, such as “task”.</Empty>
      </PagedTable>
    </>
  );
}
