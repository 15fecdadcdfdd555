// The English and Chinese turns of phrase that shape a request, whatever it is about. Each expects normalized text.

const either = (...patterns: RegExp[]) => new RegExp(patterns.map(({ source }) => source).join('|'), 'u');

/** "Don't book", "no refund", "发货就不用了"; but not "don't forget to book" or "要不要带伞". */
export const DECLINES = either(
  /^(?:(?:please|actually|oh|so|just) )*(?:no|not|never|without|skip|forget|except|instead of|rather than|hold off) (?!forget|sure|only|matter|problem|worries|(?:more|less|fewer|later|earlier|longer) than)/,
  /(?<!\b(?:i|we|they|why) )\b(?:do ?n'?t|do not) (?!forget|let |know|understand|you )/,
  /\b(?:do ?n'?t|do not|wo ?n'?t|will not|no longer) (?:\w+ )?(?:need|want|wish|require|book|buy)|\b(?:no need|rather not)\b/,
  /\b(?:(?:is|are)(?: not|n'?t)|not) (?:needed|necessary|required|interested)\b/,
  /(?<!要)不要(?!忘)|(?<!用)不用|(?<![需要])不需要|(?<!想)不想|不必|无需|无须|甭|(?:先|暂时?|就)不|^(?:我们?)?不[订买查算]|不[订买查算要去看坐].{0,4}了$|就?(?:算|免)了$/,
  /(?<![特区分个类级性识告差派离])别(?![忘的人处墅])/,
);

/** Needs what came before it to be worked out first: "then add them", "它们的平方和". */
export const USES_RESULTS = either(
  /\b(?:them|their|the two|(?:the|that|this|both) (?:results?|answers?|sum|findings|output)|based on)\b/,
  /\b(?:add|subtract|multiply|divide|square|double|halve|round|summari[sz]e|translate|edit|review) (?:it|that|this|by|both|\d+$)/,
  /\b(?:about|from|to) (?:it|that)$/,
  /它们|他们的|两者|二者|结果|据此|根据[这其上]|^(?:相[加减乘除]|[加减乘除][上去以]|求和)/,
);

/** Points at a place, time or value that is given elsewhere. */
export const POINTS_BACK = either(
  /(?<!\b(?:is|are|hi|hello) )\bthere\b(?! (?:is|are|be)\b)/,
  /\b(?:its|local|destination|(?:that|the same) (?:day|date|city|place|angle|number|one)|when (?:i|we) (?:arrive|get))\b/,
  /当地|那里|那边|那儿|目的地|当天|那天|到时|它的|同一|同样/,
);

const ALREADY = /^(?!.*(?:[吗哪]|\bwh|\bhow\b|cancel|退|取消)).*(?:\balready\b|已经|已[订买])/;

/** A day, as far as people name one in passing. */
export const DAY = either(
  /\b(?:(?:the )?day after tomorrow|today|tonight|tomorrow|(?:(?:next|this|on) )?(?:mon|tues|wednes|thurs|fri|satur|sun)day)\b/,
  /\d{4}-\d\d?-\d\d?|大?[今明后]天|下?(?:周|星期)[一二三四五六日天]|(?:\d{4}年)?\d\d?月\d\d?[日号]/,
);

/** Describes the speaker's situation and asks for nothing: "I'm off to the office tomorrow". */
export const NARRATES = either(
  ALREADY,
  /^(?!.*\b(?:need|want|like|looking|wondering|please)\b)(?:\w+ ){0,2}(?:i|we)(?:'?m|'re|'ll|'ve| am| are| will| have| plan| go| travel| leave)\b/,
  /^(?!.*(?:[帮请查订买问吗呢]|多少|怎|什么|知道|告诉|给))(?:.{0,4}我|.*(?:出差|开会)$)/,
);

/** Wants to know something, as against having it done: "How much is a room?", but not "Could you book one?". */
export const INQUIRES = either(
  /(?:^|[,.?] )(?:what|when|where|which|why|who|how|is|are|was|were|did|does|do (?:i|you|we)|have (?:i|you)|should)\b/,
  /多少|多久|几点|有没有|还有.*吗|(?<!没)有.{0,12}吗|怎么|如何|为什么|哪|什么|是否|了吗/,
);

/** Carries on from the last turn: "and for 0.3?", "那明天呢". */
export const CONTINUES = either(
  /^(?:(?:ok|okay|thanks|great|good)\W+)?(?:and(?! (?:thank|tell|give|show|please))|(?:what|how) about|what if|(?:do )?(?:the )?same|(?:(?:now|also) )?(?:for|in|of)|(?:now|also|again)(?= -?\d))\b/,
  new RegExp(String.raw`^(?:${DAY.source})\W*$`),
  /\b(?:instead|too|as well|again)\W*$/,
  /^(?:那|还有|再来|再算|换成|改成)|呢\W*$/,
  /^[-+\d.,/π° ]+(?:degrees?|radians?|度|弧度)?\W*$/,
);

/** Joins one more thing on: "and", "顺便". */
export const ADDS = /\b(?:and|then|also|as well as|after that)\b|并|然后|顺便|同时|另外|还有|接着|再/u;

/** Asks something of the listener: "tell me", "could you", "帮我". */
export const ADDRESSES = /^(?:please )?\w+ (?:me|us)\b|^(?:please|(?:can|could|would|will) you)\b|[帮给替诉醒]我/u;

/** Opens with its subject, so it tells and does not ask: "we rarely visit her", but not "I need a hotel". */
export const STATES = /^(?:i|we|he|she|they|my|our|his|her|it|if|because|since)\b(?!.*\b(?:need|want|like)\b)/;

/** Is about the answer to another clause, and about nobody else: "keep it short", but not "send it to Bob". */
export const REFINES = /^(?!.*\b(?:me|my|i|us|to|there)\b).*\b(?:it|that|this)\b/;

/** Sets a bound: "price under 200", "不超过500元". */
export const LIMITS = either(
  /\b(?:under|below|within|at (?:most|least)|up to|max(?:imum)?|budget(?: of| is)?|(?:more|less|cheaper) than) \W?\d/,
  /不超过|低于|最多|预算|\d.?以[内下]/,
);

/** Orders a new thing, with the verb as its group: "sing me a lullaby", but not "write me a shorter one". */
export const ORDERS_ANEW = /^(?:please )?(\w+) (?:me|us) (?:an?|some) (?!.*\b(?:it|that|this|one)\b)/;
