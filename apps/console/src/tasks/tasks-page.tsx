import { useRef, useState } from 'preact/hooks';
import type { Agent } from '#api';
import { isTerminal, STATE_NAMES } from '#protocol/states';
import type { Fields } from '../drafts.js';
import { href, linkTo, type Route } from '../route.js';
import { rookery } from '../session/session.js';
import { fieldsOf, type Filter, Filters } from '../ui/forms.js';
import { always, useLoad } from '../ui/hooks.js';
import { Heading } from '../ui/layout.js';
import { Badge, Empty } from '../ui/states.js';
import { type Columns, noted, PagedTable } from '../ui/table.js';
import { duration, Time } from '../ui/time.js';
import { type BulkAction, BulkDialog } from './bulk-dialog.js';
import { EVERY_AGENT, findTasks, type Row } from './task-list.js';

const columns: Columns<Row> = {
  Task: titleOf,
  State: ({ state }) => <Badge state={state} />,
  User: ({ owner = 'you' }) => owner,
  Started: ({ createdAt }) => <Time at={createdAt} />,
  Took: ({ state, createdAt, updatedAt }) => duration(createdAt, isTerminal(state) ? updatedAt : undefined),
};
const TABLE = { columns, keyOf: ({ id }: Row) => id, cellClasses: { Took: 'figure' } };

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
      <PagedTable from={tasks} path="tasks" query={query} {...TABLE}>
        <Empty title="No tasks found">
          Change the filters, or <a href={href('chat')}>ask something</a>. New tasks appear by themselves.
        </Empty>
      </PagedTable>
    </>
  );
}

function titleOf({ id, agent, skill, request, skills, actor }: Row) {
  const what = skills ? skills.join(', ') : `${agent}/${skill}`;
  return noted(
    <a href={linkTo('tasks', id)} class="request" dir="auto">
      {request || what || 'A run'}
    </a>,
    [request && what, actor && `called by ${actor}`, `…${id.slice(-8)}`].filter(Boolean).join(' · '),
  );
}
