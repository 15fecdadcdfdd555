import { type Language, TaskRejection } from 'rookery';

/** Nobody types a longer request, and it bounds what each pattern has to search. */
const MAX_LENGTH = 2000;

/** Reading only the start of a long request could miss the "don't" or the date at its end. */
export function refuseIfLong(text: string, language: Language): void {
  if (text.length <= MAX_LENGTH) return;
  throw new TaskRejection(
    { en: `That is too long: the limit is ${MAX_LENGTH} characters.`, zh: `内容太长，最多 ${MAX_LENGTH} 个字符。` }[
      language
    ],
    { code: 'too_long' },
  );
}
