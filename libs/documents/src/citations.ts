import type { Language } from '#agent';
import type { Found } from './document-folder.js';
import type { Passage } from './passage.js';

const WORDS = {
  en: {
    sources: 'Sources:',
    sample: ' (sample document)',
    unmentioned: (words: string[]) => `The documents do not mention: ${words.join(', ')}.`,
    skipped: (count: number) => `Files that could not be searched: ${count}. Among them,`,
  },
  zh: {
    sources: '来源：',
    sample: '（示例文档）',
    unmentioned: (words: string[]) => `文档中没有提到：${words.join('、')}。`,
    skipped: (count: number) => `有 ${count} 个文件无法检索，其中包括`,
  },
};

/** Passages for a model, numbered as `sourceList` numbers them. */
export function numbered(passages: Passage[]) {
  return passages.map(({ section, text }, index) => ({ cite: `[${index + 1}]`, section, text }));
}

/** A passage word for word, with its number. */
export function quote({ text }: Passage, index: number): string {
  // After a code block or a table, the number would become part of it.
  return `${text}${/[`~|]$/.test(text) ? '\n\n' : ' '}[${index + 1}]`;
}

export function sourceList(passages: Passage[], language: Language): string {
  const { sources, sample } = WORDS[language];
  const lines = passages.map(
    (passage, index) =>
      `[${index + 1}] ${passage.source}${passage.section ? ` › ${passage.section}` : ''}${passage.sample ? sample : ''}`,
  );
  return [sources, ...lines].join('\n');
}

/** A text without the `sourceList` at its end. */
export function withoutSourceList(text: string): string {
  const start = Math.max(...Object.values(WORDS).map(({ sources }) => text.lastIndexOf(`\n${sources}\n[1] `)));
  return start < 0 ? text : text.slice(0, start).trimEnd();
}

/** What a reader should know about a search's reach: the words that it missed or, if it found nothing, the files. */
export function caveats({ passages, unmentioned, skipped }: Found, language: Language): string[] {
  const words = WORDS[language];
  if (passages.length > 0) return unmentioned.length > 0 ? [words.unmentioned(unmentioned)] : [];
  const files = skipped.slice(0, 3).map(({ source, problem }) => `- ${source}: ${problem}`);
  return files.length > 0 ? [[words.skipped(skipped.length), ...files].join('\n')] : [];
}

// Code is matched so that it can be passed over: `items[1]` cites nothing.
const CODE_OR_CITATION = /```[^]*?```|`[^`\n]*`| ?[[【](\d{1,3}(?:[,，] ?\d{1,3}){0,20})[\]】]/g;
const LIST_NUMBER = /^[ #*]{0,8}\d{1,2}[.)、](?!\d)/gm;
const LINK_OR_FIGURE = /https?:\/\/[\w./%?=&#:~-]*[\w/]|\d+(?:,\d{3})*(?:\.\d+)?/g;

/** The numbers of the passages that a text cites. */
export function citationsIn(text: string): number[] {
  const lists = Array.from(text.matchAll(CODE_OR_CITATION), ([, list]) => list?.split(/[,，]/).map(Number) ?? []);
  return [...new Set(lists.flat())];
}

export function withoutCitations(text: string): string {
  return text.replace(CODE_OR_CITATION, (match, list?: string) => (list ? '' : match));
}

/**
 * The figures, links and citations in a text that neither its passages nor its topic have. These are the inventions of a model that
 * a program can catch; a false claim in plain words is not among them.
 */
export function unsupported(text: string, passages: Passage[], topic = ''): string[] {
  const given = new Set([topic, ...passages.flatMap(({ section = '', text }) => [section, text])].flatMap(claimsIn));
  const claims = claimsIn(withoutCitations(withoutSourceList(text)).replace(LIST_NUMBER, '')).filter(
    (claim) => !given.has(claim),
  );
  const quoted = new Set(passages.flatMap((passage) => citationsIn(passage.text)));
  const citations = citationsIn(text).filter((number) => !passages[number - 1] && !quoted.has(number));
  return [...new Set(claims), ...citations.map((number) => `[${number}]`)];
}

function claimsIn(text: string): string[] {
  // Marks go first, because normalizing a run of them takes the square of its length.
  return Array.from(text.replace(/\p{M}/gu, '').normalize('NFKC').matchAll(LINK_OR_FIGURE), ([claim]) =>
    claim.replaceAll(',', ''),
  );
}
