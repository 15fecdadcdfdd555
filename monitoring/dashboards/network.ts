import { dashboard, graph, quantile, rate, stat } from '../panels.js';
import { failedTasks } from '../task-tables.js';

const ended = rate('rookery_tasks_total{state=~"completed|failed"}');
const timers = rate('rookery_timer_delay_duration_seconds_count');
const punctualTimers = rate('rookery_timer_delay_duration_seconds_bucket{le=~"1|1.0"}');

export const network = dashboard('network', 'network', {
  Now: [
    stat('Turns', 'ops', rate('rookery_tasks_total')),
    stat('Failing', 'percentunit', `${rate('rookery_tasks_total{state="failed"}')} / (${ended} > 0)`),
    stat('Running', 'short', 'sum(rookery_tasks_running)'),
    stat('Queued', 'short', 'sum(max by (agent) (rookery_tasks_queued))'),
    stat('Waiting for a person', 'short', 'sum(max by (agent) (rookery_tasks_waiting))'),
    stat('Alerts firing', 'short', 'count(ALERTS{alertstate="firing", alertname=~"Rookery.*"}) or vector(0)'),
  ],
  Agents: [
    graph('Turns', 'ops', { '{{agent}}': rate('rookery_tasks_total', 'agent') }),
    graph('Failures', 'ops', { '{{agent}}': rate('rookery_tasks_total{state="failed"}', 'agent') }),
    graph('Duration, 95th percentile', 's', {
      '{{agent}}': quantile(0.95, 'rookery_task_duration_seconds_bucket', 'agent'),
    }),
    graph('Instances', 'short', { '{{agent}} {{state}}': 'max by (agent, state) (rookery_agent_instances) > 0' }),
    graph('Turns by binding', 'ops', { '{{binding}}': rate('rookery_task_duration_seconds_count', 'binding') }),
    graph('Refused requests', 'ops', { '{{app}} {{status}}': rate('rookery_refusals_total', 'app, status') }),
    failedTasks(),
  ],
  'Waits and undo': [
    graph('Parked tasks', 'short', { '{{agent}}': 'max by (agent) (rookery_tasks_parked)' }),
    graph('Timers', 'ops', { fired: timers, 'over a second late': `${timers} - ${punctualTimers}` }),
    graph('Undos that failed', 'short', { '{{agent}}': 'max by (agent) (rookery_undos_failed)' }),
  ],
  'Routing and delegation': [
    graph('Routing', 'ops', {
      '{{method}}': rate('rookery_routing_decisions_total', 'method'),
      'rejected: {{reason}}': rate('rookery_routing_rejections_total', 'reason'),
    }),
    graph('Retries and fallbacks', 'ops', {
      '{{kind}} to {{target}}': rate('rookery_call_attempts_total{kind!="first"}', 'target, kind'),
    }),
    graph('Open breakers', 'short', { '{{app}}': 'sum by (app) (rookery_breakers_open)' }),
  ],
});
