import { type Language, languageOf, TaskRejection } from '#a2a';
import type { Suggestion } from '#api';
import type { RoutableSkill, SkillName } from '#routing';
import { WORDING } from '../wording.js';

const MOST_SUGGESTIONS = 5;

/** The closest skills, made up to five with others that the caller may use. */
export function suggest(
  closest: readonly SkillName[],
  menu: readonly RoutableSkill[],
  language: Language,
): Suggestion[] {
  const near = closest.flatMap(
    (name) => menu.find(({ agent, skill }) => agent === name.agent && skill === name.skill) ?? [],
  );
  return [...new Set([...near, ...menu.slice(0, MOST_SUGGESTIONS)])]
    .slice(0, MOST_SUGGESTIONS)
    .map(({ agent, skill, description, examples }) => {
      return { agent, skill, description, example: examples.find((example) => languageOf(example) === language) };
    });
}

export function rejection(reason: string, code: string, suggestions: Suggestion[], language: Language): TaskRejection {
  const lines = suggestions.map(({ agent, example, description }) => `- ${example ?? description} (${agent})`);
  const text = lines.length > 0 ? [reason, WORDING[language].suggestions, ...lines].join('\n') : reason;
  return new TaskRejection(text, { code, reason, suggestions });
}
