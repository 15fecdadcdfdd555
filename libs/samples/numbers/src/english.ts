const ONES = 'zero one two three four five six seven eight nine'.split(' ');
const TEENS = 'ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen'.split(' ');
const TENS = 'twenty thirty forty fifty sixty seventy eighty ninety'.split(' ');
export const SCALES: Record<string, number> = { hundred: 2, thousand: 3, million: 6, billion: 9, trillion: 12 };

const wholeWord = (words: string[]) => `(?:${words.join('|')})\\b`;
const SMALL = `(?:${wholeWord(TENS)}(?:[ -]${wholeWord(ONES.slice(1))})?|${wholeWord(TEENS)}|${wholeWord(ONES)})`;
const SCALE = wholeWord(Object.keys(SCALES));
const WHOLE = `(?:${SMALL}|a(?= ${SCALE}))(?:(?:[ -]${SCALE}){1,2}(?:(?: and)? ${SMALL})?){0,8}`;
const DECIMALS = `point(?: ${wholeWord([...ONES, 'oh'])}){1,20}(?: ${SCALE})?`;

export const ENGLISH_NUMERAL = new RegExp(`\\b(?:${WHOLE}(?: ${DECIMALS})?|(?:nought )?${DECIMALS})`, 'y');

export function englishValue(written: string): number {
  const [whole = '', decimals = ''] = written.split('point');
  let total = 0;
  let group = 0;
  for (const word of whole.split(/[ -]/)) {
    const power = SCALES[word];
    if (power === undefined) group += smallValue(word);
    else if (power === 2) group *= 100;
    else if (total < 10 ** power) [total, group] = [(total + group) * 10 ** power, 0];
    else [total, group] = [total + group * 10 ** power, 0];
  }
  const words = decimals.split(' ').filter(Boolean);
  const digits = words.filter((word) => !(word in SCALES)).map(smallValue);
  return Number(`${total + group}.${digits.join('')}e${SCALES[words.at(-1) ?? ''] ?? 0}`);
}

function smallValue(word: string): number {
  if (word === 'a') return 1;
  if (TENS.includes(word)) return 20 + 10 * TENS.indexOf(word);
  return Math.max([...ONES, ...TEENS].indexOf(word), 0);
}
