import type { Operator, Ratio } from './expression.js';
import { FRAMING, IDLE_WORDS } from './idle-words.js';
import { ROUND, ROUNDING } from './rounding.js';

export type Gathering = 'add' | 'sum' | 'product' | 'subtract' | 'difference' | 'quotient' | 'mean';

export type Sign =
  | Operator
  | Ratio
  | Gathering
  | ('(' | ')' | '!' | '%' | 'sqrt' | 'cbrt' | 'pi' | 'e' | 'ans' | 'squared' | 'cubed' | 'multiple' | 'reciprocal')
  | ('degrees' | 'radians' | 'minutes' | 'seconds' | 'in-degrees' | 'in-radians')
  | ('and' | 'or' | 'then' | 'stop' | 'of' | 'by' | 'to' | 'from' | 'factorial' | 'squares' | 'th-root')
  | ('的' | '分之' | '次方' | '除' | '倍')
  | ('unsupported' | 'inverse');

/** A numeral's first character, for the entries that depend on whether an operand follows. */
const OPERAND = '[\\d(π零一二两三四五六七八九十负根]|sin|cos|tan';

/** An operand that is spelled out, unlike the "it" of "double it". */
const NAMED = '(?:the )?(?:\\d|pi|sin|cos|tan)';

/** A phrase that gives every angle its unit: "using radians", "(in degree mode)". */
function unitForAll(english: string, chinese: string): string {
  const phrase = `(?:(?:(?:measured|working) )?in|us(?:e|ing)|with|assum(?:e|ing)) ${english}(?: mode)?|${english} mode|(?:[使采]用)?${chinese}`;
  return `\\((?:${phrase})\\)|${phrase}`;
}

/** What words and symbols stand for; a number stands for itself. The first match wins, and `[]` changes nothing. */
const ENTRIES: [pattern: string, meaning: (Sign | number)[]][] = [
  [FRAMING, []],
  [
    "(?:arc[ -]?|a|inverse (?:of (?:the )?)?|hyperbolic )(?:sine?|cos(?:ine)?|tan(?:gent)?)|sinh|cosh|tanh|(?:sin|cos|tan)'+ ?(?=[\\d(])|(?:反|双曲)(?:正弦|余弦|正切)",
    ['unsupported'],
  ],
  [
    'cot(?:angent)?|(?:co)?secant|csc|log(?:arithm)?|ln|lg|余切|正割|余割|对数|abs(?:olute)?|绝对值|derivative|integral|导数|积分',
    ['unsupported'],
  ],
  ['grad(?:ian)?s?|gons?|turns?|revolutions?|mrad|毫弧度|圈|°[cf]', ['unsupported']],
  // `placesIn` reads these.
  [ROUNDING, []],
  [ROUND, []],
  [
    '(?:what|which) angle|whose (?:sine?|cos(?:ine)?|tan(?:gent)?)|angle (?:of|for|with) (?:an? |the )?(?:sine?|cos(?:ine)?|tan(?:gent)?)|(?:sine?|cos(?:ine)?|tan(?:gent)?) ?(?:=|(?:is|equals) (?=-?[\\d.]))|(?:正弦|余弦|正切)值?(?:为|是|等于) ?(?=-?\\d)',
    ['inverse'],
  ],
  ['(?:the|those|these) two(?= (?:values|numbers|results|together)|$|[.,?])|这?两个(?:数值?|值|结果)|away', []],
  ['sine?|sinus|正弦(?:函数)?值?', ['sin']],
  ['cos(?:ine|inus)?|[余餘]弦(?:函数)?值?', ['cos']],
  ['tan(?:gent)?|tg|正切(?:函数)?值?', ['tan']],
  [`${unitForAll('degrees?', '角度制')}|\\(deg(?:rees)?\\)|单位[是为]?角?度`, ['in-degrees']],
  [`${unitForAll('radians?', '弧度制')}|\\((?:弧度|rad(?:ians)?)\\)|单位[是为]?弧度`, ['in-radians']],
  ['radians?|rads?|弧度', ['radians']],
  ['-?(?:degrees?|degs?)|°|度', ['degrees']],
  ['a right angle|直角(?!三角)', [90, 'degrees']],
  ['分之', ['分之']],
  ["(?:arc ?)?seconds?(?! power| root)|(?<=\\d)(?:\"|'')|秒", ['seconds']],
  ["(?:arc ?)?minutes?|(?<=\\d)'|分(?!别)", ['minutes']],
  ['pi|π|派|圆周率|兀', ['pi']],
  ['e', ['e']],
  ['(?:the )?(?:previous|last) (?:result|answer)|ans|(?:上一?[个步次]|刚才)的?(?:结果|答案)', ['ans']],
  ['square ?root|sqrt|√|根号下?|(?:算术)?平方根', ['sqrt']],
  ['cub(?:e|ic) ?root|cbrt|∛|立方根', ['cbrt']],
  ['开(?:平方根?|根号|方)', ['的', 'sqrt']],
  ['开立方根?', ['的', 'cbrt']],
  ['(?<=\\d)(?:st|nd|rd|th) root', ['th-root']],
  ['fourth root', [4, 'th-root']],
  ['fifth root', [5, 'th-root']],
  ['factorial(?= of| ?[\\d(])', ['factorial']],
  ['factorial|的?阶乘|(?<=[\\d)!] ?)!', ['!']],
  [`的?平方之?和(?! ?(?:${OPERAND}))`, ['squares', 'sum']],
  ['的?平方差', ['squares', 'difference']],
  ['(?:分别|各自|都)的?(?:求|取)?平方|squares|squaring|square', ['squares']],
  ['(?:raised )?to the second power', ['squared']],
  ['(?:raised )?to the third power', ['cubed']],
  ['squared|的?平方(?!根)', ['squared']],
  ['cubed|的?立方(?!根)', ['cubed']],
  ['(?:raised )?to the power(?: of)?|(?:raised )?to the(?= \\d)|raised to|\\*\\*|\\^', ['^']],
  ['(?<=\\d)(?:st|nd|rd|th)(?: power)?', []],
  ['次方根', ['th-root']],
  ['次方|次幂', ['次方']],
  ['percent|per cent|%', ['%']],
  ['mod(?:ulo)?|取模|取余', ['mod']],
  ['halve', ['/', 2]],
  ['(?:an? |one[ -])?half(?: an?)?|一半', ['(', 1, '/', 2, ')']],
  ['a third', ['(', 1, '/', 3, ')']],
  ['a quarter', ['(', 1, '/', 4, ')']],
  [`twice|double(?= ${NAMED})`, ['multiple', 2]],
  ['doubled?|翻倍', ['*', 2]],
  [`thrice|triple(?= ${NAMED})`, ['multiple', 3]],
  ['tripled?', ['*', 3]],
  [`quadruple(?= ${NAMED})`, ['multiple', 4]],
  ['quadrupled?', ['*', 4]],
  ['reciprocal(?= of)', ['reciprocal']],
  [`negate(?= ${NAMED})`, ['-']],
  ['的倒数', ['^', '(', '-', 1, ')']],
  ['negated?|的相反数', ['*', '(', '-', 1, ')']],
  ['倍', ['倍']],
  ['add(?:ing)?(?! up)', ['add']],
  ['subtract(?:ing)?|take away|take(?= \\S+ (?:away )?from)|deduct', ['subtract']],
  ['add(?:ing)? up|sum|total|相加|加起来|加在一起|[的之求总]和|的总和', ['sum']],
  ['multiply|product|相乘|乘起来|的?乘积|[的之]积', ['product']],
  ['difference|相减|[的之]差值?', ['difference']],
  ['divide|quotient|ratio|相除|[的之]商|的?比值|之比', ['quotient']],
  ['average|mean|的?平均[值数]?', ['mean']],
  ['plus|added to|\\+|➕|加上?', ['+']],
  ['minus|negative|less(?! than)|-|减去?|减掉|负的?|負', ['-']],
  ['times|multiplied by|[*×✕✖·⋅∗]|(?<=[\\d)] ?)x(?= ?[\\d(]| -\\d)|乘[以上]?', ['*']],
  ['divided by|over|[/÷➗]|除以', ['/']],
  ['除', ['除']],
  ['[([{【]|open (?:bracket|parenthesis)|左括号', ['(']],
  ['[)\\]}】]|close (?:bracket|parenthesis)|右括号', [')']],
  ['then|after that|afterwards|finally|然后|接着|最后|之后|再|后(?!天)', ['then']],
  ['or|或者?|还是|~', ['or']],
  ['and|with|[,、&]|以及|并且?|和|与|跟|及', ['and']],
  ["what(?:'?s)?|how much|calculate|calc|compute|evaluate|计算|算一?下|算算|请问|[。?!;:]|\\.(?!\\d)", ['stop']],
  ['of|between', ['of']],
  ['by', ['by']],
  ['to', ['to']],
  ['from', ['from']],
  ['的(?!值|结果)', ['的']],
  [IDLE_WORDS, []],
];

/** An entry in Latin letters matches whole words only. */
export const VOCABULARY = ENTRIES.map(([pattern, meaning]) => ({
  pattern: new RegExp(`(?:${pattern})(?!(?<=[a-z])[a-z])`, 'y'),
  meaning,
}));
