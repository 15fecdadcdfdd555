import { monitorEventLoopDelay } from 'node:perf_hooks';
import { setTimeout } from 'node:timers/promises';
import { Router, type RoutableSkill } from '#routing';
import { wordFor, type DataSet } from './data.js';

async function timed(work: () => Promise<unknown>): Promise<number> {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

/** Copies of the cards, each with words of its own, since identical cards would be indexed only once. */
function multiplied(skills: readonly RoutableSkill[], count: number): RoutableSkill[] {
  return Array.from({ length: count }, (_, at) => {
    const skill = skills[at % skills.length]!;
    if (at < skills.length) return skill;
    return {
      ...skill,
      skill: `${skill.skill}_${at}`,
      examples: skill.examples.map((text) => `${text} ${wordFor(10_000 + at)}`),
    };
  });
}

/** Model-free timings among `count` skills, in milliseconds. */
export async function speedOf({ skills: cards, requests }: DataSet, count: number) {
  const router = new Router();
  const skills = multiplied(cards, count);
  const route = (text: string, among: readonly RoutableSkill[]) => timed(() => router.route(text, { skills: among }));

  const delay = monitorEventLoopDelay({ resolution: 1 });
  delay.enable();
  await setTimeout(5);
  const first = await route('hello', skills);
  await setTimeout(5);
  delay.disable();

  const times: number[] = [];
  for (const { text } of requests) times.push(await route(text, skills));
  times.sort((a, b) => a - b);
  return {
    median: times[Math.floor(times.length / 2)]!,
    p99: times[Math.floor(times.length * 0.99)]!,
    'first build': first,
    'its longest pause': delay.max / 1e6,
    'after a card changes': await route('hello', skills.with(0, { ...skills[0]!, description: 'Changed' })),
    'for a new subset': await route('hello', skills.slice(1)),
    '10 MiB request': await route('what is this, and that? '.repeat(440_000), skills),
  };
}
