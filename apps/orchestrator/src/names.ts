export const ORCHESTRATOR = 'orchestrator';

/** The skill that routes. The orchestrator's other skills are its workflows. */
export const DEFAULT_SKILL = 'orchestrate';

/** Splits `agent/skill`, or a bare `skill`. */
export function namesIn(target: string): { agent?: string; skill: string } {
  const slash = target.indexOf('/');
  return slash < 0 ? { skill: target } : { agent: target.slice(0, slash), skill: target.slice(slash + 1) };
}
