import { anyOf, COURTESY } from '#samples/dialogue';

const ENGLISH = `
  how about is are was be does do equal equals make makes the teh a an i i'd i'm me my we us you u it its it's that
  this these those them their both each there ok okay well actually now also just so if when for at can could would
  will need needs want wants like know tell give show get find take help work figure out solve determine check value
  values result results answer number numbers angle function expression exactly exact approximately approx roughly
  quick quickly question together up step steps first working again instead meant let's wonder wondering curious
  remind ask asks asked homework math maths trig arithmetic calculation calculator problem following in on as here
  have has had got come comes return say said should shall may might been am did good morning afternoon evening night
  advance asap fast really very much lot stuck confused forgot remember trying try look looking see think guess mind
  your our some something someone anyone quiz test exam class tonight today simple easy little final correct um uh hmm
  oh gimme wanna dollars all love happen happens wondered wanted needed hoping hope able possible possibly perhaps
  maybe recall confirm verify checking doing helping calculating computing provide explain assist run crunch i've i'll
  we're we'd you'd you're here's that's im ur any but because since anyway alright great cool nice awesome perfect
  oops hm ah silly dumb stupid basic tiny curiosity briefly precisely simply only urgent urgently immediately today's
  trigonometry algebra he she his her keep forget forgetting equation task query assistant bot rookery always usually
  often still honestly`;

const CHINESE = `
  首先 先 帮我 给我 替我 帮忙 告诉我 想知道 我 想 要 需要 你 您 能不能 可以 能 一下 一个 一共 总共 出来 出 算 求解 求
  得 等于 是 为 多少 多大 啥 什么 的结果 结果 答案 的值 值 角度 角 那么 那 如果 换成 改成 它们的 它们 他们的 他们 它
  其 两者 二者 这个 这道题 这 分别 把 将 用 按 大约 大概 写出步骤 给出步骤 显示步骤 写出过程 给出过程 显示过程 步骤 过程
  分步 查 看看 问 老师 孩子 让 作业 数学题 数学 题目 已知 现在 到底 呢 吗 啊 呀 吧 了 哈 嘛 啦 哦 应该 下 快点 快
  赶紧 知道 不会 不知道 忘了 教 解答 回答 说 给 帮 有 这里 这是 就 还 会 来 试试 好的 好 考试 同学 朋友 儿子 女儿
  具体 究竟 数值 多少钱 元 怎么 那个 来着 问问 问题 咨询 顺便 另外 对了 好奇 突然 正在 在 做 写 复习 预习 练习 辅导
  检查 核对 验算 验证 确认 简单 快速 直接 马上 尽快 急 着急 就行 即可 就好 呗 么 呃 嗯 哎 诶 喂 亲 是否 能否 可否
  可不可以 记得 晓得 清楚 告知 说说 讲讲 我们 咱们 家 弟弟 妹妹 哥哥 姐姐 学生 同事 老板 助手 物理 几何 课本 这题 道 题
  准确 的话 看 辛苦 总是 老是`;

/** One to three words of any kind, but for those that can only be a quantity or an operation. */
const NOUNS =
  "(?: (?!(?:sin|cos|tan|squar|cub|root|times|plus|minus|over|half|doubl|twice|divid|multipl|add|sum|pi\\b))[a-z]+(?:'s)?){1,3}?";
const OPENS_CLAUSE = '(?<=^|[,.?!:;] ?)';
const ENDS_CLAUSE = '(?= ?(?:$|[,.?!:;]))';

/** Who asks and why, told by its place in the sentence, so that its nouns need no list. */
const CIRCUMSTANCES = [
  // "… for my niece's homework", "For a physics report, …"
  `(?:for|${OPENS_CLAUSE}(?:helping|checking|doing))(?: (?:my|our|his|her))${NOUNS}(?: with(?: (?:his|her|their|some))?${NOUNS})?(?:${ENDS_CLAUSE}|(?= (?:i|we|what)\\b))`,
  `${OPENS_CLAUSE}for (?:an?|the)${NOUNS}(?:${ENDS_CLAUSE}|(?= (?:i|we|what)\\b))`,
  'for (?:an?|the)(?: [a-z]+)? (?:report|project|homework|assignment|class|course|exam|test|quiz|problem)',
  // "My boss wants …"
  `${OPENS_CLAUSE}(?:my|our)${NOUNS} (?:(?:is |was )?(?:ask|want|need|wonder)(?:s|ed|ing)?|says|said)`,
  // "My brain is fried, …"
  `^(?:my|our)${NOUNS} (?:is|are)${NOUNS}(?=[,.:;] )`,
];

/**
 * Turns of phrase that frame a calculation. They are matched whole and before any operation, since a word of theirs may
 * be one elsewhere: "double check", "by any chance", "as a decimal".
 */
export const FRAMING = [
  COURTESY,
  // A correction: "No, I meant 30°"
  '^(?:no|不[对是]?)(?= ?,)',
  '(?:sanity|double|spot)[ -]?check(?:ing)?|by (?:any )?chance|out of (?:curiosity|interest)|off the top of (?:your|my) head',
  "(?:can't|cannot|don't|do not|never) (?:remember|recall|know|work out|figure out)|not sure|no idea|any (?:idea|chance)",
  'to (?:know|see|check|find|work|figure|calculate|compute|solve|ask|tell|help|confirm|verify|be sure|make sure|hand)',
  '(?:comes?|works?|amounts?)(?: out)? to(?= ?(?:$|[,.?!]))|right (?:now|away)|real quick|for reference|(?:(?:give|lend) me|need) a hand|before i forget',
  '(?:one|a) (?:more|last) (?:thing|question|one)(?= ?[:,.])|(?:next|last|one|random|small) question|(?:quick|another|easy|tricky) one(?= ?[:,.])',
  '(?:as an?|in) (?:decimal|number)(?: form| number| value)?|(?:decimal|numeric(?:al)?) (?:value|form|answer)',
  '(?:in|for) an? (?:right(?:[ -]angled?)? )?triangle|on the unit circle',
  ...CIRCUMSTANCES,
  '(?:splitting|sharing) (?:an?|the|our) (?:bill|check|cost|rent)|calculator (?:died|broke|is (?:dead|broken))',
  'no (?:steps|working|explanation)(?: needed)?|without a calculator|(?:bad|terrible|rusty|no good) at',
  '(?:question|problem|exercise) \\d+(?=[:,]| i )|keep it (?:short|brief)|equal to|step by step',
  '在?(?:直角)?三角形[中里]|(?:用|写成|化成|换成)小数(?:表示|形式)?(?!点)|小数形式|三角函数',
  '请教|求助|[口心笔]算|算[个道](?:数|题|账)|谁(?:能|来|知道|会)|有人|(?:再|最后)问|[一有][个道]小?(?:问题|数学题|题)|帮个忙|算不(?:出来?|过来|清楚?)|不(?:太)?(?:确定|记得|清楚)|想不起来?|脑子(?:转不动|不转|不好使)',
].join('|');

/** A pattern for what may stand around a calculation and leave its value as it is. Any other word stops the reading. */
export const IDLE_WORDS = [
  `(?!an? (?:hundred|thousand|[mb]illion))(?:${anyOf(ENGLISH)})`,
  anyOf(CHINESE),
  // Not in 十几 and 几百, which are rough numbers.
  '(?<![十百千万])几(?![十百千万])',
  '[="\'`「」$]',
].join('|');
