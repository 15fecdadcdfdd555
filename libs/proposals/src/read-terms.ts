import { Clarification, type Content, type Reading } from 'rookery';
import { z } from 'zod';
import { type Duration, findDurations } from '#dates';
import { readYesOrNo } from '#dialogue';
import { normalize, withDigits } from '#numbers';
import { days, type Proposal, type Terms } from './proposal.js';

const LIMIT_BEFORE =
  /(?:at (?:the )?(?:most|latest)|max\w*(?: deadline)?|limit|up to|(?:no|not|never|can'?t \w+|cannot \w+) (?:more|later|longer) than|exceed|go over|(?:hard|strict|firm) deadline|beyond|must|has to|have to|can (?:accept|wait|live with|go to|stretch to)|最[多迟晚长]|至多|不能?超过|不能?晚于|上限|底线|必须|[可能]以?接受)[^,.;。\d]{0,40}$/;
const LIMIT_AFTER =
  /^[ ,]*(?:at (?:the )?(?:most|latest)(?! ?\d)|max(?:imum)?\b(?![ :]*\d| deadline| is| of)|tops|is (?:my|the|our) (?:limit|max)|or less|(?:and )?(?:no|not a day) (?:more|later|longer)(?! than)|[以之]?内?,?不能再[多拖晚]|[是为]?(?:上限|底线|极限)(?![是为\d]))/;

/** What is said around the work itself: to whom, how politely and by when. */
const FRAMING = new RegExp(
  [
    "\\b(?:please|(?:can|could|would|will) you|i(?:'d| would)? (?:need|want|like|propose|offer)(?: you)?(?: to)?|if (?:they|you) can|help me|for me|hi|hello)\\b",
    '\\b(?:negotiate|bargain|haggle|agree|ask|tell|get|have|propose|offer)\\b(?=.{0,30}\\b(?:contractor|deadline|terms|schedule)\\b)|^(?:negotiate|propose)\\b',
    '\\b(?:with |to )?(?:the|a|our|my) contractor\\b(?: to\\b)?|\\bcontractor\\b',
    '\\b(?:with |on )?(?:(?:the|a) )?(?:deadline|timeline|schedule|terms|delivery (?:time|date))\\b:?(?: (?:of|is|for)\\b)?|\\b(?:task|job)(?::| is\\b)',
    '^(?:请|麻烦|[帮替给]|我|你|们|想|需?要求?|希望|能不能|能否|可以|能|去|[和跟与同让找问向]?(?:承包[商方]|乙方|供应商)|协商|谈判|商量|谈|一下| )+',
    '的?(?:工期|期限|截止(?:时间|日期)|交付时间)[是为:]?|任务[是为:]|[吗呢吧]$',
  ].join('|'),
  'gi',
);
const NUMBER =
  '(?:\\d[\\d.]*|[零一二两三四五六七八九十百半]+|\\b(?:an?|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|\\w+teen|(?:twen|thir|for|fif|six)ty(?:[ -]\\w+)?))';
const PERIOD = new RegExp(
  `(?:\\b(?:with)?in |\\bfor |在|用)?(?:\\ban? )?${NUMBER}[ -]?个?(?:working |business )?(?:days?\\b|weeks?\\b|fortnight|months?\\b|天|工作日|日|周|星期|月)(?:[之以]?内)?`,
  'gi',
);
const EDGES =
  /^(?:[\s:"“”'的]|(?:and|but|to|for|on|about|of|with|a(?= *$))\b)+|(?:[\s:"“”'的]|\b(?:done|finished|and|but|for|in|by|with|an?))+$/gi;
const NO_WORK =
  /^(?:(?:do|finish|complete|deliver|make|start|try|say|ideally|preferably|at|most|max|it|this|that|the|a|task|job|work|is|be|i|we|how|about|ok|okay)\b|[\s]|完成|做完?|搞定|交付|[这一]个|任务|最好|行|先)*$/i;

export function readTerms(
  text: string,
  { known, answering, language }: Reading<Proposal>,
): Partial<Terms> | Clarification<Terms> {
  const said = text.slice(0, 2000);
  const task = known.task ?? workIn(said);
  const durations = findDurations(said);
  const limits = durations.filter(isLimit);
  const wishes = durations.filter((each) => !isLimit(each));
  const [deadline, maxDeadline] = [wishes, limits].map(([first]) => first?.days);
  const unclear = [wishes, limits].some((kind) =>
    kind.some((each) => each.days !== kind[0]?.days || !days.safeParse(each.days).success),
  );
  if (unclear) {
    return new Clarification(
      { en: 'How many days exactly do you propose?', zh: '请问您提议的期限具体是多少天？' }[language],
      { task },
    );
  }
  const proposed = deadline ?? known.deadline ?? maxDeadline ?? (answering ? bareNumber(said) : undefined);
  return { task, deadline: proposed, ...(maxDeadline && { maxDeadline }) };
}

export function askForTerms({ missing, language }: Reading<Proposal>): string {
  const questions = {
    task: { en: 'What is the work?', zh: '请问要做什么工作？' },
    deadline: { en: 'In how many days should it be done?', zh: '希望多少天内完成？' },
  };
  return missing.map((field) => questions[field][language]).join(' ');
}

const Response = z.union([
  z.boolean(),
  days,
  z.object({ deadline: days }).transform(({ deadline }) => deadline),
  z.object({ accept: z.boolean() }).transform(({ accept }) => accept),
]);

/** An answer to a counter-offer: yes, no, or other days. Undefined if it is none of these. */
export function readResponse({ text, data }: Content): boolean | number | undefined {
  if (data !== undefined) return Response.safeParse(data).data;
  const said = text.slice(0, 2000);
  if (/\bwhy\b|为什么|为何|怎么要/i.test(said)) return undefined;
  // In "7 days is too long, make it 5 days", only the second is proposed.
  const durations = findDurations(said).filter(
    ({ before, after }) =>
      !/^[^,.;。]{0,12}(?:too |not |n't|won|太|不)/.test(after) &&
      !/(?:\bnot|n't|cannot|never|不|拒绝)[^,.;。]{0,12}(?<!more than |超过)$/.test(before),
  );
  if (durations.length > 0) return durations.length === 1 ? days.safeParse(durations[0]?.days).data : undefined;
  return bareNumber(said) ?? readYesOrNo(said);
}

const isLimit = ({ before, after }: Duration) => LIMIT_BEFORE.test(before.slice(-80)) || LIMIT_AFTER.test(after);

function bareNumber(text: string): number | undefined {
  const [, number] =
    /^(?:how about |what about |make it |say |那就?)?(\d+)[ .?!。吧呢]*$/.exec(withDigits(normalize(text))) ?? [];
  return days.safeParse(Number(number)).data;
}

/** What is in quotes, or else the first clause that says more than who and when, in the writer's own spelling. */
function workIn(text: string): string | undefined {
  const [, quoted] = /["“「]([^"”」]{1,500})["”」]/.exec(text) ?? [];
  return (
    quoted?.trim() ||
    text
      .normalize('NFKC')
      .split(/[,;。!?]|\.(?: |$)|\bbut\b/)
      .map((clause) =>
        clause.trim().replace(PERIOD, ' ').replace(FRAMING, ' ').replace(/\s+/g, ' ').replace(EDGES, '').slice(0, 500),
      )
      .find(
        (rest) =>
          !NO_WORK.test(rest) && /\p{L}/u.test(rest) && !/^(?:at most|no more|up to|最[多迟晚]|不超过)/i.test(rest),
      )
  );
}
