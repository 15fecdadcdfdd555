import { table, TRACES } from './panels.js';

const COLUMNS = `id::text AS task, agent, skill, state, failed_step AS step, error_code AS code,
  trace_id AS trace, runs, tenant, updated_at AS updated`;

const CELL = '${__value.raw}';
const EXPLORE_TRACE = { trace: { datasource: TRACES.uid, queries: [{ refId: 'A', datasource: TRACES, query: 'ID' }] } };
const TRACE_URL = `/explore?schemaVersion=1&panes=${encodeURIComponent(JSON.stringify(EXPLORE_TRACE))}`;

/** Each task leads to the others of its request, and to its trace. */
export function taskTable(title: string, clauses: string) {
  const link = (label: string, url: string) => [{ id: 'links', value: [{ title: label, url }] }];
  return table(title, `SELECT ${COLUMNS}\nFROM rookery.task_overview\n${clauses}`)
    .inspect(true)
    .overrideByName('task', link('The tasks of this request', `/d/rookery-tasks?var-search=${CELL}`))
    .overrideByName('trace', link('The trace, if it was sampled', TRACE_URL.replace('%22ID%22', `%22${CELL}%22`)));
}

export function failedTasks(condition?: string) {
  const conditions = ["state = 'failed'", '$__timeFilter(updated_at)', ...(condition ? [condition] : [])];
  return taskTable('Failed tasks', `WHERE ${conditions.join(' AND ')}\nORDER BY updated_at DESC LIMIT 200`);
}
