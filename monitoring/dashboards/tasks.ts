import { TextBoxVariableBuilder } from '@grafana/grafana-foundation-sdk/dashboard';
import { dashboard } from '../panels.js';
import { failedTasks, taskTable } from '../task-tables.js';

/** The id is picked out of what was pasted, so that anything else finds nothing instead of failing a cast. */
const pasted = (pattern: string) => `substring(lower(\${search:sqlstring}) FROM '${pattern}')`;
const taskId = pasted('[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}');

const SAME_REQUEST = `WHERE trace_id = coalesce(
  (SELECT trace_id FROM rookery.task_overview WHERE id = ${taskId}::uuid),
  ${pasted('[0-9a-f]{32}')})
ORDER BY id = ${taskId}::uuid DESC, id LIMIT 200`;

export const tasks = dashboard('tasks', 'tasks', {
  Search: [taskTable('The task, and the others of its request', SAME_REQUEST).height(8)],
  Failures: [failedTasks().height(16)],
}).withVariable(new TextBoxVariableBuilder('search').label('Task or trace id').defaultValue(''));
