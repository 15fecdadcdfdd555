import { Option } from 'commander';
import type { Agent } from '#api';
import { list as listOf } from '#config';
import { path } from '#rest-client';
import { deletion } from '../client/actions.js';
import { connect } from '../client/connect.js';
import { CommandGroup } from '../command-group.js';
import { clientCommand, type ConnectionOptions, examples, parsedBy } from '../options.js';
import { print, printJson, printList, table } from '../terminal/output.js';

const list = clientCommand('list')
  .description('list the agents, with their health and skills')
  .option('--skill <id>', 'only those with this skill')
  .option('--search <words>', 'only those whose texts have these words')
  .action(async (options: ConnectionOptions & { skill?: string; search?: string }) => {
    const api = await connect(options);
    printList(
      await api.list<Agent>('/agents', { skill: options.skill, q: options.search }),
      ({ name, version, instances, skills, ...agent }) => ({
        name,
        version,
        health: healthOf(agent),
        instances: instances.length,
        skills: skills.map(({ id }) => id).join(', '),
      }),
      { ...options, empty: 'No agent is registered that matches.' },
    );
  });

const show = clientCommand('show')
  .description("show an agent's skills and instances")
  .argument('<name>')
  .action(async (name: string, options: ConnectionOptions) => {
    printAgent(await (await connect(options)).get<Agent>(path`/agents/${name}`), options);
  });

const add = clientCommand('add')
  .description('register any A2A agent')
  .argument('<agent-url>', "the agent's base URL, or its card's")
  .option('--name <name>', "its name in this network (default: from the card's)")
  .option('--endpoint <url>', 'where to call it, when the address in its card is wrong')
  .option('--scopes <scopes>', 'what a caller needs to use it', parsedBy(listOf))
  .option('--timeout <duration>', 'for one attempt of a call')
  .option('--fallback-for <agent>', 'the agent whose skills of the same id it stands in for')
  .addOption(new Option('--effects <effects>', 'what running it twice does').choices(['none', 'keyed', 'unknown']))
  .action(async (agentUrl: string, { url, json, ...registration }: ConnectionOptions) => {
    const api = await connect({ url });
    printAgent(await api.post<Agent>('/agents', { ...registration, url: agentUrl }), { json });
  });

const remove = clientCommand('remove')
  .description('delete an agent from the registry')
  .argument('<name>')
  .action(deletion('/agents', 'name', 'Removed'));

const toggle = (verb: string, enabled: boolean, description: string) =>
  clientCommand(verb)
    .description(description)
    .argument('<name>')
    .action(async (name: string, options: ConnectionOptions) => {
      const api = await connect(options);
      printAgent(await api.json<Agent>('PATCH', path`/agents/${name}`, { body: { enabled } }), options);
    });

const disable = toggle('disable', false, 'send an agent no new calls');
const enable = toggle('enable', true, 'send it calls again');

export const agents = new CommandGroup('agents', [list, show, add, disable, enable, remove])
  .description('list, register and remove agents')
  .addHelpText(
    'after',
    examples('agents', 'agents --skill SKILL --json', 'agents show NAME', 'agents add http://127.0.0.1:9101'),
  );

function healthOf({ enabled, health }: Pick<Agent, 'enabled' | 'health'>): string {
  return enabled ? health : 'disabled';
}

function printAgent(agent: Agent, { json }: ConnectionOptions): void {
  if (json) return printJson(agent);
  print(`${agent.name} ${agent.version} (${healthOf(agent)})\n${agent.description}\n${agent.cardUrl}\n`);
  print(table([['SKILL', 'DESCRIPTION'], ...agent.skills.map(({ id, description }) => [id, description])]));
  const instances = agent.instances.map(({ url, version, health, problem }) => [url, version, health, problem]);
  print(`\n${table([['INSTANCE', 'VERSION', 'HEALTH', 'PROBLEM'], ...instances])}`);
}
