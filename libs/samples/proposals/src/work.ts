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
  '(?:\\d[\\d.,]*|[零一二两三四五六七八九十百半]+|\\b(?:an?|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|\\w+teen|(?:twen|thir|for|fif|six)ty(?:[ -]\\w+)?))';
const PERIOD = new RegExp(
  `(?:\\b(?:with)?in (?:under |less than )?|\\bfor |在|用)?(?:\\ban? )?${NUMBER}(?: and a half)?[ -]?个?(?:working |business )?(?:days?\\b|weeks?\\b|fortnight|months?\\b|天|工作日|日|周|星期|月)(?: and a half|[之以]?内)?`,
  'gi',
);
const EDGES =
  /^(?:[\s:"“”'的]|(?:and|but|to|for|on|about|of|with|a(?= *$))\b)+|(?:[\s:"“”'的]|\b(?:done|finished|and|but|for|in|by|with|an?))+$/gi;
const NO_WORK =
  /^(?:(?:do|finish|complete|deliver|make|start|try|say|ideally|preferably|at|most|max|it|this|that|the|a|task|job|work|is|be|i|we|how|about|ok|okay)\b|[\s]|完成|做完?|搞定|交付|[这一]个|任务|最好|行|先)*$/i;

/** What is in quotes, or else the first clause that says more than who and when, in the writer's own spelling. */
export function workIn(text: string): string | undefined {
  const [, quoted] = /["“「]([^"”」]{1,500})["”」]/.exec(text) ?? [];
  return (
    quoted?.trim() ||
    text
      .normalize('NFKC')
      .split(/[;。!?]|(?<!\d),|,(?!\d)|\.(?: |$)|\bbut\b/)
      .map((clause) =>
        clause.trim().replace(PERIOD, ' ').replace(FRAMING, ' ').replace(/\s+/g, ' ').replace(EDGES, '').slice(0, 500),
      )
      .find(
        (rest) =>
          !NO_WORK.test(rest) && /\p{L}/u.test(rest) && !/^(?:at most|no more|up to|最[多迟晚]|不超过)/i.test(rest),
      )
  );
}
