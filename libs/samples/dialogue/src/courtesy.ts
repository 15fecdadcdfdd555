/** A pattern for any of the phrases, in normalized text. Those in Latin letters match whole words only. */
const phrases = (english: string[], chinese: string[]): string =>
  `(?<![a-z'])(?:${english.join('|')})(?![a-z'])|${chinese.join('|')}`;

/** "Please" and "thank you". */
const THANKS = phrases(
  [
    '(?:(?:many|big|with) )?(?:thanks?(?: you| u)?|thankyou|thanx|thx|tks|cheers)(?: (?:so|very) much| a (?:lot|bunch|ton|million)| kindly)?' +
      '(?: in advance| again| for (?:the|your|any) (?:help|time|trouble)| for helping)?',
    "(?:(?:much|greatly) appreciated|(?:i(?:'d| would)? )?(?:really )?appreciate (?:it|(?:the|your|any) help))|much obliged",
    '(?:pretty )?please|pls|plz|kindly|ty|tyvm|tia|ta(?! ?[\\d(])',
  ],
  [
    '(?:非常|十分|万分|太|先)?(?:谢谢|感谢|多谢|谢啦|谢了|拜托|有劳)[你您]?[了啦]?|(?<!太)辛苦(?:[你您]了?|[了啦])|感激不尽|不胜感激|请(?!问)',
  ],
);

/** Thanks, greetings, apologies and softeners: what says nothing about the thing asked for, to whichever agent. */
export const COURTESY = `${THANKS}|${phrases(
  [
    '(?:hi|hello|hey|hiya|howdy|greetings|yo)(?: there| again| all| everyone| folks| guys| team)?|^good (?:morning|afternoon|evening|day)',
    "how are you(?: doing)?(?= ?(?:$|[,.?!]))|(?:i )?hope (?:you're|you are|all is) (?:doing )?well|have a (?:nice|good|great|lovely) (?:day|one)",
    '(?:(?:so|very) )?(?:sorry|apologies)(?: to (?:bother|trouble|bug|disturb|interrupt|ask)(?: you)?(?: again)?| for (?:bothering you|asking|the (?:bother|trouble)))?',
    '(?:excuse|pardon|forgive) me|(?:kind |best |warm )?regards|best wishes',
    // Not "a ticket for my mate", nor the mistyped "sir(1)".
    '(?<!\\b(?:my|our|an?|the|this|one|for|and) )(?:dear|sir|madam|mate|buddy|pal|dude|bro)(?! ?[\\d(])',
    "if you (?:don't|do not|wouldn't) mind|if you (?:can|could|would)(?= ?(?:$|[,.?!]))|if (?:it's )?(?:possible|not too much trouble)",
    '(?:when(?:ever)?|if) you (?:have|get) (?:a (?:moment|minute|sec|second|chance)|time)|no (?:rush|hurry)',
    "(?:if you(?:'d| would) )?be so kind(?: as to)?|do me a favou?r|by the way|btw",
  ],
  [
    '[你您]们?好|大家好|(?:早上|上午|中午|下午|晚上)好|早安|哈[喽啰]|嗨|在吗',
    '不好意思|抱歉|对不起|打扰(?:一下|[你您]?了)?|劳驾|劳烦|烦请|(?<![太很不])麻烦(?![吗么不])[你您]?了?|(?:方便|可以|[你您]有空)的话',
  ],
)}|🙏|😊|🙂`;
