const ENGLISH = `
  a about after all also am an and any anyone anything are as at be because been before being between both but by can
  cannot could d did do does doesn doing don done each else ever for from had has have having he her here him his how i
  if in into is isn it its just ll m many may me might mine more most much must my no not now of on one only or other our
  out over own per re really s shall she should so some someone something such t than that the their them then there
  these they this those through to too under up us ve very via was way we were what when where whether which while who
  whom whose why will with within without would you your yours
  hello hi hey thanks thank please kindly sorry dear okay ok wonder wondering curious question ask tell show explain
  describe give get got go know let like look looking make need see try trying want wish help possible able happen
  use used using work works exactly actually currently today come take keep best right offer provide available
  application applications area aspect detail example fact field sector domain industry info information overview
  role impact effect influence latest recent current modern new future trend state topic thing kind
  change changing transform revolutionize reshape shape affect improve benefit advantage getting step`;

const CHINESE = `
  的 地 得 了 着 过 吗 呢 吧 啊 呀 么 是 在 有 和 与 及 或 把 被 给 对 从 到 向 为 于 以 中 里 上 下 内 都 也 还 就 才 又 再 很 太
  要 想 能 会 该 可 请 帮 让 用 做 说 讲 问 看 查 个 些 这 那 哪 几 多 啥 我 你 您 他 她 它 们 不 没 来 去 时 后 一 总 老
  我们 你们 他们 咱们 我的 你的 您的 我想 我要 我在 我是 帮我 给我 自己 贵公司 这个 那个 这些 那些 这种 一个 一下 一些 一点 一直 总是
  什么 怎么 怎样 怎么样 怎么办 如何 为什么 为何 哪些 哪个 哪里 哪儿 在哪 在哪里 多少 是否 能否 可否 能不能 可不可以 有没有 是不是
  可以 能够 应该 需要 想要 希望 知道 了解 告诉 介绍 说明 解释 请问 咨询 你好 您好 谢谢 麻烦 问题 看看 说说 讲讲 问问 的话 时候
  关于 对于 有关 相关 以及 还有 还是 或者 并且 而且 另外 顺便 同时 然后 但是 如果 因为 所以 就是 都有 中的 上的 里面 不了 到底
  使用 进行 提供 具体 大概 目前 现在 当前 最新 最近 现代 未来 趋势 现状 前景 发展 情况 信息 资料 内容 方法 方式 东西 分别
  应用 运用 用于 领域 行业 方面 场景 案例 作用 影响 改变 变革 帮助 助力 赋能 带来 好处 优势 现有 步骤 花 几天 几个 几种 几次 多久 多大`;

/** Words that frame a request and do not say what it is about. */
export const FILLER_WORDS = `${ENGLISH} ${CHINESE}`.trim().split(/\s+/);
