import type { AuditEntry, Page } from '#api';
import { api, request } from '../api/http.js';
import type { Route } from '../route.js';
import { type Fields, type Filter, Filters } from '../ui/forms.js';
import { always, useAction, useLoad } from '../ui/hooks.js';
import { Heading, Pager } from '../ui/layout.js';
import { Empty, Loaded, Problem } from '../ui/states.js';
import { AuditTable } from './audit-table.js';

const FILTERS: Filter[] = [
  { name: 'action', label: 'Action' },
  { name: 'agent', label: 'Agent' },
  { name: 'subject', label: 'User' },
  { name: 'taskId', label: 'Task' },
  { name: 'since', label: 'Since (UTC)', type: 'date' },
  { name: 'until', label: 'Before (UTC)', type: 'date' },
];

export function AuditPage({ query }: Route) {
  const log = useLoad(
    (signal) => api<Page<AuditEntry>>('audit', { query: { ...query, order: 'desc' }, signal }),
    [query],
    always,
  );
  const download = useAction(exportCsv);
  return (
    <>
      <Heading title="Audit log" about="Who did what, and through which agents. It holds no message content.">
        {log.value && (
          <button aria-busy={download.busy} onClick={() => download.run(query)}>
            Export as CSV
          </button>
        )}
      </Heading>
      <Problem message={download.error?.message} />
      <Filters path="audit" filters={FILTERS} query={query} />
      <Loaded from={log}>
        {({ items, nextCursor }) =>
          items.length === 0 ? (
            <Empty title="No entries found">Change the filters. An action may be a whole kind, such as “task”.</Empty>
          ) : (
            <>
              <AuditTable entries={items} />
              <Pager path="audit" query={query} next={nextCursor} />
            </>
          )
        }
      </Loaded>
    </>
  );
}

async function exportCsv(query: Fields): Promise<void> {
  const response = await request('api/v1/audit/export', { query: { ...query, cursor: undefined, format: 'csv' } });
  const href = URL.createObjectURL(await response.blob());
  Object.assign(document.createElement('a'), { href, download: 'audit.csv' }).click();
  URL.revokeObjectURL(href);
}
