import { isUtf8 } from 'node:buffer';
import type { Content } from 'rookery';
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

/** The text of an attached draft. Undefined unless there is one file, which came inline and is UTF-8 text. */
export function textIn([file, ...others]: Content['files']): string | undefined {
  const bytes = Buffer.from(file?.raw ?? '', 'base64');
  return others.length === 0 && isUtf8(bytes) && !bytes.includes(0)
    ? new TextDecoder().decode(bytes).trim()
    : undefined;
}
