export type Language = 'en' | 'zh';

/** The language to answer in: Chinese when Han characters carry more of the text than Latin words do. */
export function languageOf(text: string): Language {
  const opening = text.slice(0, 2000);
  const han = opening.match(/\p{Script=Han}/gu)?.length ?? 0;
  if (han === 0) return 'en';
  // A word that a bracket follows is a function, as in "求sin(1)".
  const words = opening.match(/\b[a-z]{2,}\b(?!\s*[(（\d])/gi)?.length ?? 0;
  return han > words ? 'zh' : 'en';
}
