import { useRef, useState } from 'preact/hooks';
import type { Agent } from '#api';
import { isTerminal, STATE_NAMES } from '#protocol/states';
import type { Fields } from '../drafts.js';
import { href, linkTo, type Route } from '../route.js';
import { rookery } from '../session/session.js';
import { fieldsOf, type Filter, Filters } from '../ui/forms.js';
import { always, useLoad } from '../ui/hooks.js';
import { Heading, Pager, Table } from '../ui/layout.js';
import { Badge, Empty, Loaded } from '../ui/states.js';
import { duration, Time } from '../ui/time.js';
import { type BulkAction, BulkDialog } from './bulk-dialog.js';
import { EVERY_AGENT, findTasks, type Row } from './task-list.js';

function filtersFor(agents: Agent[], isEveryones: boolean, rows: Row[], query: Fields): Filter[] {
  const targets = agents.flatMap(({ name, skills }) => [name, ...skills.map(({ id }) => `${name}/${id}`)]);
  const shared: Filter[] = [
    { name: 'q', label: 'Id, words, skill or user' },
    { name: 'state', label: 'State', options: STATE_NAMES.filter((state) => isEveryones || state !== 'submitted') },
    { name: 'calls', label: 'Routed to', options: targets },
  ];
  const hosted = agents.filter(({ app, name }) => app && name !== 'orchestrator').map(({ name }) => name);
  const skills = agents.find(({ name }) => name === query.agent)?.skills.map(({ id }) => id);
  const everyones: Filter[] = [
    { name: 'agent', label: 'Tasks of', any: 'the orchestrator', options: [EVERY_AGENT, ...hosted] },
    ...(skills ? [{ name: 'skill', label: 'Skill', options: skills }] : []),
    { name: 'owner', label: 'User', options: rows.flatMap(({ owner }) => owner ?? []).sort() },
    { name: 'since', label: 'Since (UTC)', type: 'date' },
  ];
  return isEveryones ? [...shared, ...everyones] : shared;
}

export function TasksPage({ query }: Route) {
  const tasks = useLoad((options) => findTasks(query, options), [query], always);
  const agents =
    useLoad((options) => rookery.list<Agent>('/agents', { limit: 500 }, Infinity, options), []).value ?? [];
  const isEveryones = tasks.value?.isEveryones ?? true;
  const filters = useRef<HTMLFormElement>(null);
  const [bulk, setBulk] = useState<{ action: BulkAction; filter: Fields }>();
  const begin = (action: BulkAction) => setBulk({ action, filter: { ...query, ...fieldsOf(filters.current!) } });
  return (
    <>
      <Heading
        title="Tasks"
        about={isEveryones ? 'Everyone’s runs, newest first, or the tasks of any agent.' : 'Your own runs.'}
      >
        <button disabled={!tasks.value} onClick={() => begin('Retry')}>
          Retry all…
        </button>
        <button class="danger" disabled={!tasks.value} onClick={() => begin('Cancel')}>
          Cancel all…
        </button>
      </Heading>
      {bulk && <BulkDialog {...bulk} isEveryones={isEveryones} onClose={() => setBulk(undefined)} />}
      <Filters
        path="tasks"
        filters={filtersFor(agents, isEveryones, tasks.value?.items ?? [], query)}
        query={query}
        formRef={filters}
      />
      <Loaded from={tasks}>
        {({ items, nextCursor }) =>
          items.length === 0 ? (
            <Empty title="No tasks found">
              Change the filters, or <a href={href('chat')}>ask something</a>. New tasks appear by themselves.
            </Empty>
          ) : (
            <>
              <Table columns={['Task', 'State', 'User', 'Started', 'Took']}>
                {items.map((task) => (
                  <TaskRow key={task.id} task={task} />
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

function TaskRow({ task }: { task: Row }) {
  const { id, agent, skill, request, skills, state, owner = 'you', actor, createdAt, updatedAt } = task;
  const what = skills ? skills.join(', ') : `${agent}/${skill}`;
  return (
    <tr>
      <td>
        <a href={linkTo('tasks', id)} class="request" dir="auto">
          {request || what || 'A run'}
        </a>
        <small>
          {[request && what, actor && `called by ${actor}`, `…${id.slice(-8)}`].filter(Boolean).join(' · ')}
        </small>
      </td>
      <td>
        <Badge state={state} />
      </td>
      <td>{owner}</td>
      <td>
        <Time at={createdAt} />
      </td>
      <td class="figure">{duration(createdAt, isTerminal(state) ? updatedAt : undefined)}</td>
    </tr>
  );
}
