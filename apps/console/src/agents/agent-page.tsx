import type { Agent } from '#api';
import { OutsideLink } from '../content/link.js';
import { Json } from '../content/parts.js';
import { href, type Route } from '../route.js';
import { rookery } from '../session/session.js';
import { always, useAction, useLoad } from '../ui/hooks.js';
import { Facts, Heading, Section } from '../ui/layout.js';
import { Badge, Loaded, Problem } from '../ui/states.js';
import { type Columns, noted, Table } from '../ui/table.js';
import { Time } from '../ui/time.js';
import { AgentBadge } from './agents-page.js';

const MOST_EXAMPLES = 3;

export function AgentPage({ id = '' }: Route) {
  const loading = useLoad((options) => rookery.agents.get(id, options), [id], always);
  const enable = useAction((enabled: boolean) => rookery.agents.update(id, { enabled }).then(loading.reload));
  const remove = useAction(async () => {
    if (!confirm(`Remove ${id} and its stored credentials?`)) return undefined;
    await rookery.agents.delete(id);
    return href('agents');
  });
  return (
    <Loaded from={loading}>
      {(agent) => (
        <>
          <Heading title={agent.name} about={agent.description} badge={<AgentBadge agent={agent} />}>
            <a class="button" href={href('tasks', agent.app ? { agent: agent.name } : { calls: agent.name })}>
              Its tasks
            </a>
            {(id !== 'orchestrator' || !agent.enabled) && (
              <button onClick={() => enable.run(!agent.enabled)}>{agent.enabled ? 'Disable' : 'Enable'}</button>
            )}
            {(!agent.app || agent.health === 'down') && (
              <button class="danger" onClick={() => remove.run()}>
                Remove
              </button>
            )}
          </Heading>
          <Problem message={(enable.error ?? remove.error)?.message} />
          <Facts
            of={{
              Version: agent.version,
              'Hosted by': agent.app ? `the app ${agent.app}` : 'a foreign server',
              'Fallback for': agent.fallbackFor,
              Card: <OutsideLink url={agent.cardUrl} />,
            }}
          />
          <Instances agent={agent} />
          {agent.skills.map((skill) => (
            <Skill key={skill.id} skill={skill} />
          ))}
        </>
      )}
    </Loaded>
  );
}

const INSTANCE_COLUMNS: Columns<Agent['instances'][number]> = {
  Instance: ({ url, cardUrl, problem }) => noted(<OutsideLink url={cardUrl}>{url}</OutsideLink>, problem),
  Health: ({ health }) => <Badge state={health} />,
  Version: ({ version }) => version,
  Protocol: ({ protocol, binding }) => `A2A ${protocol}, ${binding}`,
  Checked: ({ checkedAt }) => <Time at={checkedAt} />,
};

function Instances({ agent }: { agent: Agent }) {
  if (agent.instances.length === 0) return <p class="muted">No instance is running.</p>;
  return <Table rows={agent.instances} columns={INSTANCE_COLUMNS} keyOf={({ url }) => url} />;
}

function Skill({ skill }: { skill: Agent['skills'][number] }) {
  return (
    <Section title={skill.id}>
      <p>{skill.description}</p>
      <p class="muted">
        Effects: {skill.effects}
        {skill.scopes.length > 0 && ` · Needs ${skill.scopes.join(', ')}`}
      </p>
      <div class="row tight">
        {skill.examples.slice(0, MOST_EXAMPLES).map((text) => (
          <a key={text} class="chip" href={href('chat', { text })}>
            {text}
          </a>
        ))}
      </div>
      <Json label="Input schema" value={skill.inputSchema} />
      <Json label="Output schema" value={skill.outputSchema} />
    </Section>
  );
}
