import type { ClaimFilter, DueTasks } from '#persistence';
import { inRange } from '#registry';
import type { HostedAgent } from '../agents/hosted-agent.js';
import { LOG_FORMAT } from '../log/entries.js';

const meetsRange = (agent: HostedAgent, range: string | null) =>
  range === null || inRange(agent.options.version, range);

/** Whether this replica has a task's skill, in a version that the task's caller accepts. */
export function canRun(
  agent: HostedAgent,
  { skill, versionRange }: { skill: string; versionRange: string | null },
): boolean {
  return agent.mayHaveSkill(skill) && meetsRange(agent, versionRange);
}

export interface SortedDue {
  runnable: number;
  unrunnable: number;
  /** What a claim must pass over. */
  except: Omit<ClaimFilter['except'], 'ids'>;
}

/** Tells the due tasks of an agent that this replica can run from those that it leaves to other code. */
export function sortDue(agent: HostedAgent, due: DueTasks[]): SortedDue {
  const sorted: SortedDue = { runnable: 0, unrunnable: 0, except: { skills: [], versionRanges: [] } };
  for (const { skill, versionRange, logFormat, count } of due.filter((tasks) => tasks.agent === agent.name)) {
    const runs = logFormat <= LOG_FORMAT && (skill === null || canRun(agent, { skill, versionRange }));
    sorted[runs ? 'runnable' : 'unrunnable'] += count;
    if (skill !== null && !agent.mayHaveSkill(skill)) sorted.except.skills.push(skill);
    if (!meetsRange(agent, versionRange)) sorted.except.versionRanges.push(versionRange!);
  }
  return sorted;
}
