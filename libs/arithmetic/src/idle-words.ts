import { anyOf } from '#dialogue';

const ENGLISH = `
  how about is are was be does do equal equals make makes the teh a an i i'd i'm me my we us you u it its it's that this
  these those them their both each please pls plz thank thanks thx ty hi hello hey yo there ok okay sorry well actually
  now also just so if when for at can could would will need needs want wants like know tell give show get find take help
  work figure out solve determine check value values result results answer number numbers angle function expression
  exactly exact approximately approx roughly quick quickly question together up step steps first working again instead
  kindly meant let's wonder wondering curious remind ask asks asked kid son daughter teacher friend buddy mate homework
  math maths trig arithmetic calculation calculator problem following in on as here have has had got come comes return say
  said should shall may might been am did dear sir good morning afternoon evening night cheers advance asap fast
  really very much lot stuck confused forgot remember trying try look looking see think guess mind your our some
  something someone anyone quiz test exam class school lesson tonight today simple easy little final correct btw um uh
  hmm oh lol gimme wanna dollars all love report project`;

const CHINESE = `
  请 首先 先 麻烦 帮我 给我 替我 帮忙 告诉我 想知道 我 想 要 需要 你好 您好 谢谢 多谢 你 您 能不能 可以 能 一下 一个 一共 总共
  出来 出 算 求解 求 得 等于 是 为 多少 多大 啥 什么 的结果 结果 答案 的值 值 角度 角 那么 那 如果 换成 改成 它们的 它们 他们的 他们
  它 其 两者 二者 这个 这道题 这 分别 把 将 用 按 大约 大概 写出步骤 给出步骤 显示步骤 写出过程 给出过程 显示过程 步骤 过程 分步
  查 看看 问 老师 孩子 让 作业 数学题 数学 题目 已知 现在 到底 呢 吗 啊 呀 吧 了 哈 嘛 啦 哦
  应该 下 快点 快 赶紧 知道 不会 不知道 忘了 教 解答 回答 说 给 帮 有 这里 这是 就 还 会 来 试试 好的 好 嗨 哈喽 在吗 拜托 辛苦 感谢
  早上好 晚上好 考试 同学 朋友 儿子 女儿 具体 究竟 数值 多少钱 元 怎么 那个 来着`;

/** A pattern for what may stand around a calculation and leave its value as it is. Any other word stops the reading. */
export const IDLE_WORDS = [
  '(?:question|problem|exercise) \\d+(?=[:,]| i )|(?:quick|another) one(?= ?[:,])|keep it (?:short|brief)|briefly|equal to|step by step',
  `(?!an? (?:hundred|thousand|[mb]illion))(?:${anyOf(ENGLISH)})`,
  anyOf(CHINESE),
  // Not in 十几 and 几百, which are rough numbers.
  '(?<![十百千万])几(?![十百千万])',
  '[="\'`「」$]|🙏|😊|🙂',
].join('|');
