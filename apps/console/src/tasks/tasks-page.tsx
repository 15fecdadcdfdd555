import type { Page, Part, TaskSummary } from '#api';
import { isTerminal, STATE_NAMES } from '#protocol/states';
import { api, ApiError, request } from '../api/http.js';
import { href, type Route } from '../route.js';
import { type Fields, type Filter, Filters } from '../ui/forms.js';
import { always, useLoad } from '../ui/hooks.js';
import { Heading, Pager, Table } from '../ui/layout.js';
import { Badge, Empty, Loaded } from '../ui/states.js';
import { duration, Time } from '../ui/time.js';

const STATE: Filter = { name: 'state', label: 'State', options: STATE_NAMES };
const FILTERS: Filter[] = [
  STATE,
  { name: 'agent', label: 'Agent' },
  { name: 'skill', label: 'Skill' },
  { name: 'owner', label: 'User' },
  { name: 'traceId', label: 'Trace' },
  { name: 'since', label: 'Since (UTC)', type: 'date' },
];

const LIVE = (
  <span class="badge" data-state="healthy">
    live
  </span>
);
const NONE = (
  <Empty title="No tasks found">
    Change the filters, or <a href={href('chat')}>ask something</a>. New tasks appear by themselves.
  </Empty>
);

export function TasksPage({ query }: Route) {
  const tasks = useLoad((signal) => api<Page<TaskSummary>>('tasks', { query, signal }), [query], always);
  if (tasks.error instanceof ApiError && tasks.error.status === 403) return <OwnRuns query={query} />;
  return (
    <>
      <Heading title="Tasks" about="The tasks of every agent, newest first." badge={!tasks.error && LIVE} />
      <Filters path="tasks" filters={FILTERS} query={query} />
      <Loaded from={tasks}>
        {({ items, nextCursor }) =>
          items.length === 0 ? (
            NONE
          ) : (
            <>
              <Table columns={['Task', 'State', 'User', 'Called by', 'Started', 'Took']}>
                {items.map(({ id, agent, skill, state, owner, actor, createdAt, updatedAt }) => (
                  <tr key={id}>
                    <td>
                      <a href={href(`tasks/${id}`)}>
                        {agent}/{skill}
                      </a>
                    </td>
                    <td>
                      <Badge state={state} />
                    </td>
                    <td>{owner}</td>
                    <td>{actor}</td>
                    <td>
                      <Time at={createdAt} />
                    </td>
                    <td>{duration(createdAt, isTerminal(state) ? updatedAt : undefined)}</td>
                  </tr>
                ))}
              </Table>
              <Pager path="tasks" query={query} next={nextCursor} />
            </>
          )
        }
      </Loaded>
    </>
  );
}

interface OwnTasks {
  tasks: { id: string; status: { state: string; timestamp: string }; history?: { parts: Part[] }[] }[];
  nextPageToken: string;
}

/** Without `admin`, a user has the orchestrator's A2A ListTasks, which gives their own. */
function OwnRuns({ query }: { query: Fields }) {
  const status = query.state && `TASK_STATE_${query.state.toUpperCase().replace('-', '_')}`;
  const load = async (signal: AbortSignal) => {
    const options = {
      query: { status, pageToken: query.cursor, pageSize: 20 },
      headers: { 'a2a-version': '1.0' },
      signal,
    };
    return (await (await request('agents/orchestrator/tasks', options)).json()) as OwnTasks;
  };
  const runs = useLoad(load, [query], always);
  return (
    <>
      <Heading title="Tasks" about="Your own runs. The admin scope shows everyone’s." badge={!runs.error && LIVE} />
      <Filters path="tasks" filters={[STATE]} query={query} />
      <Loaded from={runs}>
        {({ tasks, nextPageToken }) =>
          tasks.length === 0 ? (
            NONE
          ) : (
            <>
              <Table columns={['Request', 'State', 'Updated']}>
                {tasks.map(({ id, status: { state, timestamp }, history }) => (
                  <tr key={id}>
                    <td>
                      <a href={href(`tasks/${id}`)}>{history?.[0]?.parts[0]?.text?.slice(0, 120) || id}</a>
                    </td>
                    <td>
                      <Badge state={state.replace('TASK_STATE_', '').replace('_', '-').toLowerCase()} />
                    </td>
                    <td>
                      <Time at={timestamp} />
                    </td>
                  </tr>
                ))}
              </Table>
              <Pager path="tasks" query={query} next={nextPageToken || null} />
            </>
          )
        }
      </Loaded>
    </>
  );
}
