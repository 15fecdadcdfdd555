const DIGITS = ['零〇', '一壹', '二两兩贰', '三叁', '四肆', '五伍', '六', '七柒', '八捌', '九玖'];
const UNITS: Record<string, number> = { 十: 1, 拾: 1, 百: 2, 佰: 2, 千: 3, 仟: 3, 万: 4, 萬: 4, 亿: 8, 億: 8 };
const DIGIT = `[${DIGITS.join('')}]`;
const UNIT = `[${Object.keys(UNITS).join('')}]`;

/** Also with digits before a unit, as in 3万5千 and 1.5亿. */
export const CHINESE_NUMERAL = new RegExp(
  `(?:(?:\\d{1,9}(?:\\.\\d{1,9})?${UNIT}|${DIGIT}|${UNIT}){1,40}(?:(?<=${UNIT}|零)\\d{1,4})?|\\d{1,9}(?=[点點]${DIGIT}))` +
    `(?:[点點]${DIGIT}{1,20}${UNIT}?)?`,
  'y',
);

/** NaN for what is no one number, such as 三四十 ("thirty or forty"). */
export function chineseValue(written: string): number {
  const plain = written
    .replace(new RegExp(DIGIT, 'g'), (digit) => String(DIGITS.findIndex((forms) => forms.includes(digit))))
    .replace(/[点點]/, '.');
  if (/^[\d.]+$/.test(plain)) return /^[1-9]{2}$/.test(plain) ? NaN : Number(plain);
  if (new RegExp(`(?![零〇])${DIGIT}{2}${UNIT}`).test(written)) return NaN;

  const [, whole = '', decimals, scale = ''] = /^(.*?)(?:(\.\d+)(\D?))?$/.exec(plain) ?? [];
  if (decimals) return Number(`${sumOfUnits(whole)}${decimals}e${UNITS[scale] ?? 0}`);
  return sumOfUnits(whole);
}

function sumOfUnits(plain: string): number {
  let terms: number[] = [];
  let lastPower = 0;
  for (const [, digits = '', unit = ''] of plain.matchAll(/(?=.)([\d.]*)(\D?)/g)) {
    // A last digit counts in the next unit down: 一百五 is 150, and 一百零五 is 105.
    const power = UNITS[unit] ?? (digits.length === 1 ? Math.max(lastPower - 1, 0) : 0);
    const smaller = unit ? terms.filter((term) => term < 10 ** power) : [];
    const count = sum(smaller) + Number(digits || (smaller.length > 0 ? 0 : 1));
    terms = [...terms.filter((term) => !smaller.includes(term)), Number(`${count}e${power}`)];
    lastPower = power;
  }
  return sum(terms);
}

const sum = (terms: number[]) => terms.reduce((total, term) => total + term, 0);
