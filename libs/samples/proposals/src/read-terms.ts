import { Clarification, type Reading } from 'rookery';
import { type Duration, findDurations } from '#samples/dates';
import { refuseIfLong } from '#samples/dialogue';
import { normalize } from '#samples/numbers';
import { days, type Proposal, type Terms } from './proposal.js';
import { bareNumber } from './read-response.js';
import { workIn } from './work.js';

/** Words that set a limit wherever they stand. */
const LIMIT =
  /at (?:the )?(?:most|latest)|\bmax(?:imum)?(?: ?deadline)?\b|\b(?:my|our) limit|(?:no|not|never|can'?t \w+|cannot \w+) (?:more|later|longer) than|not over|go over|最[多迟晚长]|[至顶]多|不能?超过|不能?晚于|上限|底线/;
const LIMIT_BEFORE = new RegExp(
  `(?:${LIMIT.source}|limit|up to|exceed|(?:hard|strict|firm) deadline|beyond|must|has to|have to|can (?:accept|wait|live with|go to|stretch to)|必须|[可能]以?接受)[^,.;。\\d]{0,40}$`,
);
const LIMIT_AFTER =
  /^[ ,]*(?:at (?:the )?(?:most|latest)(?! ?\d)|max(?:imum)?\b(?![ :]*\d| deadline| is| of)|tops|is (?:my|the|our) (?:limit|max)|or less|(?:and )?(?:no|not a day) (?:more|later|longer)(?! than)|[以之]?内?,?不能再[多拖晚]|[是为]?(?:上限|底线|极限)(?![是为\d]))/;

/** "Under 7 days" is not 7. */
const INEXACT = /(?:under|less than|fewer than|不到|少于) ?$/;

const QUESTIONS = {
  task: { en: 'What is the work?', zh: '请问要做什么工作？' },
  deadline: { en: 'In how many days should it be done?', zh: '希望多少天内完成？' },
  exactly: { en: 'How many days exactly do you propose?', zh: '请问您提议的期限具体是多少天？' },
  limit: {
    en: 'How many days will you accept at most? Answer no if there is no limit.',
    zh: '请问最多能接受多少天？没有上限请回答“不限”。',
  },
};

export function readTerms(text: string, reading: Reading<Proposal>): Partial<Terms> | Clarification<Terms> {
  const { known, answering, language } = reading;
  refuseIfLong(text, language);
  const task = known.task ?? workIn(text);
  const durations = findDurations(text);
  // With the days known, a question was about the limit, unless it is answered with the work.
  if (answering && known.deadline && (known.task || !task)) {
    const most = durations.length === 1 ? days.safeParse(durations[0]?.days).data : bareNumber(text);
    if (most) return { maxDeadline: most };
    if (known.task) return isNoLimit(text) ? {} : new Clarification(QUESTIONS.limit[language]);
  }

  const limits = durations.filter(isLimit);
  const preferences = durations.filter((each) => !isLimit(each));
  const [deadline, maxDeadline] = [preferences, limits].map(([first]) => first?.days);
  const unclear = [preferences, limits].some((kind) =>
    kind.some((each) => each.days !== kind[0]?.days || !days.safeParse(each.days).success || INEXACT.test(each.before)),
  );
  if (unclear) return new Clarification(QUESTIONS.exactly[language], { task, deadline: undefined });

  const proposed = deadline ?? known.deadline ?? maxDeadline ?? (answering ? bareNumber(text) : undefined);
  const terms = { task, deadline: proposed, ...(maxDeadline && { maxDeadline }) };
  // With no limit any counter-offer is accepted, so one that was not read, as in "no later than Friday", is asked for.
  const limitMissed = proposed && !maxDeadline && LIMIT.test(normalize(text));
  return limitMissed ? new Clarification(QUESTIONS.limit[language], terms) : terms;
}

export const askForTerms = ({ missing, language }: Reading<Proposal>): string =>
  missing.map((field) => QUESTIONS[field][language]).join(' ');

const isLimit = ({ before, after }: Duration) => LIMIT_BEFORE.test(before.slice(-80)) || LIMIT_AFTER.test(after);

const isNoLimit = (text: string) => /^(?:no(?:ne| limit)?|any|不限|没有(?:上限)?|无)[.!。]?$/.test(normalize(text));
