import { normalize } from '#numbers';
import { THANKS } from './courtesy.js';

const YES =
  /\b(?:no problem|y|yes|yeah|yep|yup|ok|okay|sure|fine|alright|all right|agreed?|accept(?:ed|able)?|deal|confirm(?:ed)?|go ahead|do it|book it|works|good|great)\b|👍|没问题|没关系|不错|好的?|是的?|对的?|可以|行|同意|接受|确认|确定|成交|嗯|订吧|要/g;
const NO =
  /\b(?:n|no|nope|nah|not|never|don'?t|can'?t|cannot|won'?t|decline|reject|refuse|unacceptable|cancel|stop|forget it|too (?:long|late|slow))\b|不|否|别|算了|拒绝|取消|放弃|太(?:久|长|晚|慢)/;
const FILLER = new RegExp(
  `${THANKS}|\\b(?:i|we|that'?s?|it'?s?|is|for me|sounds|then|a)\\b|那就?|就这样|我们?|[吧啊呀了]|[\\s,.!。]`,
  'g',
);

const UNSURE = /not sure|don'?t know|no idea|why not|not bad|no worries|不知道|不确定|不是不/;
const MAX_LENGTH = 200;

/** A yes must be nothing but a yes: "yes, but on Friday" and "ok?" are undefined. */
export function readYesOrNo(text: string): boolean | undefined {
  if (text.length > MAX_LENGTH) return undefined;
  const said = normalize(text);
  const rest = said.replace(YES, '');
  if (rest !== said && !rest.replace(FILLER, '')) return true;
  return NO.test(rest) && !UNSURE.test(said) ? false : undefined;
}
