import { Injectable } from '@nestjs/common';
import { type Language, languageOf, type TaskContext, TaskRejection } from '#agent';
import type { Suggestion } from '#api';
import { throughOutage } from '#persistence';
import type { RoutableSkill, SkillName } from '#routing';
import { Metrics } from '#telemetry';
import { WORDING } from '../wording.js';
import { RoutableSkills } from './routable-skills.js';

const MOST_SUGGESTIONS = 5;

/** Turns a request away, with what the caller could ask for instead. */
@Injectable()
export class Rejections {
  constructor(
    private readonly routable: RoutableSkills,
    private readonly metrics: Metrics,
  ) {}

  async of(
    task: TaskContext<unknown>,
    reason: string,
    code: string,
    closest: readonly SkillName[] = [],
  ): Promise<TaskRejection> {
    const available = await throughOutage(task, () => this.routable.available(task.caller));
    this.metrics.unrouted.inc({ reason: code });
    const suggestions = suggest(closest, available, task.language);
    const lines = suggestions.map(({ agent, example, description }) => `- ${example ?? description} (${agent})`);
    const text = lines.length > 0 ? [reason, WORDING[task.language].suggestions, ...lines].join('\n') : reason;
    return new TaskRejection(text, { code, reason, suggestions });
  }
}

/** The closest skills, made up to five with others that the caller may use. */
function suggest(closest: readonly SkillName[], routable: readonly RoutableSkill[], language: Language): Suggestion[] {
  const near = closest.flatMap(
    (name) => routable.find(({ agent, skill }) => agent === name.agent && skill === name.skill) ?? [],
  );
  return [...new Set([...near, ...routable.slice(0, MOST_SUGGESTIONS)])].slice(0, MOST_SUGGESTIONS).map((offer) => {
    const { agent, skill, description } = offer;
    return { agent, skill, description, example: exampleOf(offer, language) };
  });
}

export const exampleOf = ({ examples }: RoutableSkill, language: Language): string | undefined =>
  examples.find((example) => languageOf(example) === language);
