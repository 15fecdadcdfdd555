import { splitRequest } from '#samples/dialogue';

const VERB = String.raw`(?:\b(?:edit|review|proofread|polish|check|improve)\b|审[校核阅]?|校对|润色|修改|检查|编辑|改改)`;
const ONLY_A_REQUEST = new RegExp(`^[^#]{0,40}${VERB}.{0,50}$`, 'i');
/** What tells a request from a title such as "A review of tides". */
const ADDRESSES_EDITOR = new RegExp(
  String.raw`^${VERB}$|\b(?:please|you|me|my|this|these|it|following|below|draft|text|article|essay|post|paragraph)\b|[请帮我这稿]|一下|下面|以下|文[章字]`,
  'i',
);

/** The text to edit, without a first line that only asks for that. Undefined if the message is such a line alone. */
export function articleIn(message: string): string | undefined {
  const { request, material } = splitRequest(message, 1);
  return ONLY_A_REQUEST.test(request) && ADDRESSES_EDITOR.test(request) ? material : message;
}
