import type { Agent } from '#api';
import { useState } from 'preact/hooks';
import { rookery } from '../session/session.js';
import { href, type Route } from '../route.js';
import { Filters } from '../ui/forms.js';
import { always, useLoad } from '../ui/hooks.js';
import { Heading, Pager, Table } from '../ui/layout.js';
import { Badge, Empty, Loaded } from '../ui/states.js';
import { RegisterDialog } from './register-dialog.js';

export const AgentBadge = ({ agent }: { agent: Agent }) => <Badge state={agent.enabled ? agent.health : 'disabled'} />;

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
      <Loaded from={agents}>
        {({ items, nextCursor }) =>
          items.length === 0 ? (
            <Empty title="No agents found">
              Change the search, start an agent beside the network, or register one.
            </Empty>
          ) : (
            <>
              <Table columns={['Agent', 'Health', 'Versions', 'Instances', 'Skills']}>
                {items.map((agent) => (
                  <AgentRow key={agent.name} agent={agent} />
                ))}
              </Table>
              <Pager path="agents" query={query} next={nextCursor} />
            </>
          )
        }
      </Loaded>
    </>
  );
}

function AgentRow({ agent }: { agent: Agent }) {
  const { name, description, version, instances, skills } = agent;
  return (
    <tr>
      <td>
        <a href={href(`agents/${name}`)}>{name}</a>
        <small>{description}</small>
      </td>
      <td>
        <AgentBadge agent={agent} />
      </td>
      <td>{[...new Set([version, ...instances.map((instance) => instance.version)])].join(', ')}</td>
      <td>
        {instances.filter(({ health }) => health === 'healthy').length} of {instances.length}
      </td>
      <td>
        <div class="row tight">
          {skills.map(({ id }) => (
            <code key={id}>{id}</code>
          ))}
        </div>
      </td>
    </tr>
  );
}
