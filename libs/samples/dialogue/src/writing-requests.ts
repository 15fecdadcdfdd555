const POLITE =
  /^(?:(?:hi|hello|hey|please|kindly|(?:can|could|would|will) you|help me|i(?:'d| would) like(?: you)?(?: to)?|i (?:want|need)(?: you)?(?: to)?)[\s,!]+)+/i;
const PIECE =
  'article|post|essay|piece|report|story|draft|overview|summary|content|explainer|write-?up|blog|column|something';
const MATERIAL =
  'sources?|material|information|info|facts|references|background|evidence|notes|findings|documents|research|literature';
const VERB =
  'write|draft|compose|create|produce|prepare|generate|make|put together|research|investigate|find|search|look|gather|collect|dig|give|get|do|publish';
const ABOUT = 'about|on|regarding|covering|concerning|explaining|into|for|of';

/** Each takes the request's wording off one end of the topic. */
const WORDING = [
  POLITE,
  /,? (?:and|then|and then) (?:write|draft|create) [\w -]{1,40}$|(?:[,，]|并|然后|再){1,3}(?:写|撰写|生成)[^关]{0,4}(?:文章|短文|报告)$/i,
  /^(?:turn|expand|make|work|use)\b.{0,20}?\b(?:notes|points|findings|bullets)\b(?: (?:on|about))?|(?:into|as) (?:an? )?(?:first |rough )?(?:draft|article|post|prose)(?: (?:on|about)|$)|(?:from|using|based on|out of) (?:these|my|the following|the) (?:notes|findings|points)$/gi,
  new RegExp(String.raw`^(?:(?:${VERB})\b|an?\b|some\b).{0,50}?\b(?:${PIECE}|${MATERIAL})\b(?: (?:${ABOUT})\b|:)`, 'i'),
  new RegExp(
    String.raw`^(?:(?:${VERB}) )?(?:me )?(?:an? |some )?(?:(?:short|quick|first|rough|new|blog) )*(?:${PIECE}|${MATERIAL})$`,
    'i',
  ),
  // Whatever the piece is called, or however that is spelled.
  /^(?:write|draft|compose) (?:me )?an? (?:[\w-]+ ){1,2}(?:about|on)\b/i,
  /^what (?:do|does|is|have) .{0,30}?\b(?:say|known?|have|got) (?:about|on)\b/i,
  /^(?:research|investigate|look (?:up|into)|read up on|dig into|search(?: for)?|find(?: out)?(?: about)?|write(?: about| on| up)?)\b:?/i,
  new RegExp(
    String.raw`^(?:write|draft|create) an? (?=.+ (?:${PIECE})$)|^an? (?=.+ (?:${PIECE})$)|(?<= )(?:blog )?(?:article|essay|post)$`,
    'gi',
  ),
  /,? (?:and|then|with) (?:\w+ ){0,3}(?:sources|citations|references|it|edited|reviewed|proofread)$|,? (?:please|for me|thanks|in (?:english|chinese))$/i,
  /^(?:你好|您好|请你?|麻烦你?|能不能|能否|可以|帮我们?|帮忙|给我们?|为我们?|替我|我想要?|我需要|我要|先(?=[调研查])|[，,\s])+/,
  /^(?:根据|把|用|按照)[^关]{0,8}?(?:笔记|要点|素材)(?:(?:整理|扩写|写)[成出](?:一[篇份]|文$)?)?/,
  /^(?:[^关]{0,12}?(?:写|起草|创作|生成|来|出|做|查|搜|找|检索|收集|整理|调研|研究|一[篇份])[^关]{0,10}?)?(?:关于|有关|围绕)/,
  /^(?:撰写|写|起草|创作|生成|来|出)(?:一?[篇份个]|一下|$)(?:文章|短文|稿子)?(?:[，,：:]?(?:主题是|题目是|介绍|谈谈|讲讲|聊聊|讲))?|^(?:调研|研究(?![生员所院])|调查|检索|搜索|搜集|收集|查找|查询|查阅|查查|找找|[查搜找](?=一))(?:一下|一些|下)?|^以(?=.+为主?题)/,
  /(?:为主?题.{0,20}|[，,]?(?:并|然后|再).{0,4}(?:审|校|润色|出处|来源|引用).{0,6}|[，,]?谢谢|吗|吧)$/,
  /(?:写一?[篇份个])?(?:方面)?的?(?:相关)?(?:科普|博客|公众号)?(?:文章|短文|博文|推文|稿子|稿件|初稿|草稿|报告|资料|文献|材料|素材)$/,
];

const EDGES = /^[\s"'“”‘’《》「」:：,，]+|[\s"'“”‘’《》「」.。!！?？,，]+$/g;
const MAX_REQUEST_LENGTH = 1000;

/** What a request to research or write is about: "AI in schools", of "Could you write a post on AI in schools?". */
export function topicOf(request: string): string | undefined {
  // Too long to be a topic. The skill's schema says so.
  if (request.length > MAX_REQUEST_LENGTH) return request;
  const trim = (text: string) => text.replace(EDGES, '');
  const plain = trim(request.normalize('NFKC').replace(/\s+/g, ' ').replaceAll('’', "'"));
  return WORDING.reduce((text, wording) => trim(text.replace(wording, '')), plain) || undefined;
}

/**
 * Parts "Edit this: …" into the request and the text that came with it, after a colon or on the next line. What is
 * shorter than `minLength` belongs to the request, as in "Write about this: tides".
 */
export function splitRequest(text: string, minLength = 30): { request: string; material?: string } {
  const whole = text.trim();
  const end = whole.slice(0, 300).search(/:(?!\/\/|\d)|[：\r\n]/);
  const material = whole.slice(end + 1).trim();
  return end < 0 || material.length < minLength ? { request: whole } : { request: whole.slice(0, end), material };
}
