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

/** Whether this replica can run these tasks, or leaves them to other code. */
export function isRunnable(agent: HostedAgent, { skill, versionRange, logFormat }: DueTasks): boolean {
  return logFormat <= LOG_FORMAT && (skill === null || canRun(agent, { skill, versionRange }));
}

/** The skills and version ranges among these tasks that a claim must pass over. */
export function exceptionsIn(agent: HostedAgent, due: DueTasks[]): ClaimFilter['except'] {
  const distinct = (values: (string | null)[]): string[] => [...new Set(values)].filter((value) => value !== null);
  return {
    skills: distinct(due.map(({ skill }) => skill)).filter((skill) => !agent.mayHaveSkill(skill)),
    versionRanges: distinct(due.map(({ versionRange }) => versionRange)).filter((range) => !meetsRange(agent, range)),
  };
}
