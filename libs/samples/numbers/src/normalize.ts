/** Folds the many ways to type a character into one: lower case, half width, ASCII signs and single spaces. */
export function normalize(text: string): string {
  return (
    text
      // NFKC alone would make 2³ into 23, 1½ into 11/2 and 30º into 30o.
      .replace(/[⁺⁻]?[⁰¹²³⁴-⁹]+/g, (exponent) => `^${exponent}`)
      .replace(/(?<!\d)(\d*)([¼-¾⅐-⅞])/g, (_, whole: string, part: string) => `(${whole && `${whole}+`}${part})`)
      .replace(/[º˚]/g, '°')
      .normalize('NFKC')
      .toLowerCase()
      .replace(/[\p{Cf}\ufe0f]/gu, '')
      .replace(/[−‐-–➖]/g, '-')
      .replace(/[⁄∕]/g, '/')
      .replace(/′′|[“”]/g, '"')
      .replace(/[′‘’]/g, "'")
      .replace(/(?<=\d)。(?=\d)/g, '.')
      .replace(/\s+/g, ' ')
      .trim()
  );
}
