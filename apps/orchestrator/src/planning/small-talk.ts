import type { Language } from '#agent';
import type { RoutableSkill, SmallTalk } from '#routing';
import { WORDING } from '../wording.js';
import { exampleOf } from './rejections.js';

const MOST_LISTED = 40;
const MAX_LINE = 200;

/** The orchestrator's own reply. It tells of no skills but those that the caller may use. */
export function replyTo(kind: SmallTalk, usable: readonly RoutableSkill[], language: Language): string {
  const { smallTalk, noAgents, forExample, moreSkills } = WORDING[language];
  if (kind !== 'capabilities') return smallTalk[kind];
  if (usable.length === 0) return noAgents;
  const lines = usable.slice(0, MOST_LISTED).map((offer) => {
    const example = exampleOf(offer, language);
    const about = oneLine(offer.description || offer.name);
    return `- ${offer.agent}/${offer.skill}: ${about}${example ? ` ${forExample(oneLine(example))}` : ''}`;
  });
  const more = usable.length - lines.length;
  return [smallTalk.capabilities, ...lines, ...(more > 0 ? [moreSkills(more)] : [])].join('\n');
}

function oneLine(text: string): string {
  const line = text
    .slice(0, MAX_LINE)
    .replace(/\p{Cs}/gu, '')
    .replace(/\s+/g, ' ')
    .trim();
  return text.length > MAX_LINE ? `${line}…` : line;
}
