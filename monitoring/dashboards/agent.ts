import { QueryVariableBuilder, VariableRefresh, VariableSort } from '@grafana/grafana-foundation-sdk/dashboard';
import { dashboard, graph, PROMETHEUS, quantile, rate } from '../panels.js';
import { failedTasks } from '../task-tables.js';

const own = '{agent="$agent"}';
const durations = `rookery_task_duration_seconds_bucket${own}`;

export const agent = dashboard('agent', 'one agent', {
  Tasks: [
    graph('Turns', 'ops', { '{{skill}} {{state}}': rate(`rookery_tasks_total${own}`, 'skill, state') }),
    graph('Duration', 's', {
      '{{skill}} median': quantile(0.5, durations, 'skill'),
      '{{skill}} 95th': quantile(0.95, durations, 'skill'),
    }),
    graph('Turns by binding', 'ops', {
      '{{binding}} {{state}}': rate(`rookery_task_duration_seconds_count${own}`, 'binding, state'),
    }),
    failedTasks('agent = ${agent:sqlstring}'),
  ],
  Load: [
    graph('Tasks', 'short', {
      running: `sum(rookery_tasks_running${own})`,
      queued: `max(rookery_tasks_queued${own})`,
      waiting: `max(rookery_tasks_waiting${own})`,
      parked: `max(rookery_tasks_parked${own})`,
    }),
    graph('Running, by replica', 'short', { '{{instance}}': `rookery_tasks_running${own}` }),
    graph('Longest wait in the queue', 's', { wait: `max(rookery_queue_wait_seconds${own})` }),
  ],
  Delegation: [
    graph('Calls that it makes', 'ops', {
      '{{kind}} to {{target}}': rate(`rookery_call_attempts_total${own}`, 'target, kind'),
    }),
    graph('Its calls that fail', 'ops', {
      '{{target}} {{reason}}': rate(`rookery_call_failures_total${own}`, 'target, reason'),
    }),
    graph('Calls to it that fail', 'ops', {
      '{{reason}} from {{agent}}': rate('rookery_call_failures_total{target="$agent"}', 'agent, reason'),
    }),
  ],
}).withVariable(
  new QueryVariableBuilder('agent')
    .label('Agent')
    .datasource(PROMETHEUS)
    .query('label_values(rookery_tasks_running, agent)')
    .refresh(VariableRefresh.OnTimeRangeChanged)
    .sort(VariableSort.AlphabeticalAsc),
);
