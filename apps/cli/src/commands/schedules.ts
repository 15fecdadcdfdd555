import { Option } from 'commander';
import type { Schedule, ScheduleDefinition } from '#api';
import { path } from '#rest-client';
import { deletion, listing } from '../client/actions.js';
import { connect } from '../client/connect.js';
import { CommandGroup } from '../command-group.js';
import { clientCommand, type ConnectionOptions, examples, parseJson } from '../options.js';
import { printJson, printList, printResult, remark } from '../terminal/output.js';

const named = (name: string, description: string) =>
  clientCommand(name).description(description).argument('<name>', "the schedule's name");

const summaryOf = ({ name, nextAt }: Schedule) => (nextAt ? `${name} runs next at ${nextAt}.` : `${name} is paused.`);

const list = clientCommand('list')
  .description('list the schedules')
  .action(
    listing<Schedule>('/schedules', ({ name, cron, timeZone: zone, skill, owner, nextAt }) => ({
      name,
      cron,
      zone,
      skill,
      owner,
      next: nextAt ?? 'paused',
    })),
  );

const show = named('show', "show a schedule's history").action(async (name: string, options: ConnectionOptions) => {
  const schedule = await (await connect(options)).get<Schedule>(path`/schedules/${name}`);
  if (options.json) return printJson(schedule);
  remark(summaryOf(schedule));
  printList(
    schedule.history ?? [],
    ({ scheduledAt: time, outcome, taskId: run, state, reason }) => ({ time, outcome, run, state: state ?? reason }),
    { empty: 'None of its times has come yet.' },
  );
});

const save = named('save', 'create or replace a schedule, which runs as you')
  .requiredOption('--cron <expression>', 'five fields, or six with the seconds first')
  .requiredOption('--skill <skill>', 'a skill, agent/skill or a workflow')
  .addOption(new Option('--text <text>', 'its input, as words').conflicts('data'))
  .option('--data <json>', 'its input, as data', parseJson)
  .option('--time-zone <name>', "an IANA name (default: the network's)")
  .option('--overlap <policy>', 'while the last run goes on: skip (default), allow, queue or cancel')
  .option('--missed <policy>', 'after an outage: latest (default), skip or all')
  .action(async (name: string, options: ConnectionOptions & ScheduleDefinition & { text?: string; data?: unknown }) => {
    const { cron, timeZone, skill, overlap, missed, text, data } = options;
    const body = { cron, timeZone, skill, overlap, missed, input: text ?? data };
    const schedule = await (await connect(options)).json<Schedule>('PUT', path`/schedules/${name}`, { body });
    printResult(schedule, summaryOf(schedule), options);
  });

const setPaused = (command: 'pause' | 'resume') =>
  named(command, `${command} a schedule`).action(async (name: string, options: ConnectionOptions) => {
    const body = { paused: command === 'pause' };
    const schedule = await (await connect(options)).json<Schedule>('PATCH', path`/schedules/${name}`, { body });
    printResult(schedule, summaryOf(schedule), options);
  });

const remove = named('delete', 'delete a schedule').action(deletion('/schedules', 'name', 'Deleted'));

export const schedules = new CommandGroup('schedules', [
  list,
  show,
  save,
  setPaused('pause'),
  setPaused('resume'),
  remove,
])
  .summary('run a skill or a workflow at set times')
  .addHelpText(
    'after',
    examples('schedules save nightly --cron "0 3 * * *" --skill SKILL --text "…"', 'schedules show nightly'),
  );
