/** Why a text has no one value. Each is worded in English and Chinese. */
export class MathProblem extends Error {
  constructor(
    /** `unread`: not understood. `ambiguous`: understood in two ways. `impossible`: understood, and has no value. */
    readonly kind: 'unread' | 'ambiguous' | 'impossible',
    readonly wording: { en: string; zh: string },
  ) {
    super(wording.en);
  }
}

export const unread = (words?: string) =>
  new MathProblem(
    'unread',
    words
      ? { en: `I do not know what "${words}" means here.`, zh: `我不明白这里的“${words}”是什么意思。` }
      : { en: 'I could not read that.', zh: '我没有看懂这个算式。' },
  );
export const ambiguous = (en: string, zh: string) => new MathProblem('ambiguous', { en, zh });
export const impossible = (en: string, zh: string) => new MathProblem('impossible', { en, zh });

export const needsBrackets = () =>
  ambiguous(
    'That can be read in two ways. Could you write it with brackets?',
    '这样写有两种理解，请加上括号再说一次。',
  );
