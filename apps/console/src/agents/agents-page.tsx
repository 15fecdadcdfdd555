import { useState } from 'preact/hooks';
import type { Agent } from '#api';
import { href, type Route } from '../route.js';
import { rookery } from '../session/session.js';
import { Filters } from '../ui/forms.js';
import { always, useLoad } from '../ui/hooks.js';
import { Heading } from '../ui/layout.js';
import { Badge, Empty } from '../ui/states.js';
import { type Columns, noted, PagedTable } from '../ui/table.js';
import { RegisterDialog } from './register-dialog.js';

export const AgentBadge = ({ agent }: { agent: Agent }) => <Badge state={agent.enabled ? agent.health : 'disabled'} />;

const COLUMNS: Columns<Agent> = {
  Agent: ({ name, description }) => noted(<a href={href(`agents/${name}`)}>{name}</a>, description),
  Health: (agent) => <AgentBadge agent={agent} />,
  Versions: ({ version, instances }) => [...new Set([version, ...instances.map((one) => one.version)])].join(', '),
  Instances: ({ instances }) =>
    `${instances.filter(({ health }) => health === 'healthy').length} of ${instances.length}`,
  Skills: ({ skills }) => (
    <div class="row tight">
      {skills.map(({ id }) => (
        <code key={id}>{id}</code>
      ))}
    </div>
  ),
};

export function AgentsPage({ query }: Route) {
  const agents = useLoad((options) => rookery.agents.list(query, options), [query], always);
  const [isRegistering, setRegistering] = useState(false);
  return (
    <>
      <Heading title="Agents" about="Every agent that has joined the network, or was registered by its URL.">
        <button class="primary" onClick={() => setRegistering(true)}>
          Register an agent
        </button>
      </Heading>
      {isRegistering && <RegisterDialog onClose={() => setRegistering(false)} />}
      <Filters
        path="agents"
        query={query}
        filters={[
          { name: 'q', label: 'Search' },
          { name: 'skill', label: 'Skill' },
        ]}
      />
      <PagedTable from={agents} path="agents" query={query} columns={COLUMNS} keyOf={({ name }) => name}>
        <Empty title="No agents found">Change the search, start an agent beside the network, or register one.</Empty>
      </PagedTable>
    </>
  );
}
