import type { Language } from 'rookery';
import { citationsIn, type Passage, unsupported, withoutSourceList } from 'rookery/documents';

const MIN_WORDS = 50;
const MAX_SENTENCE_WORDS = 70;
const CODE = /(```[^]*?```|`[^`\n]*`)/;
const PLACEHOLDER = /\b(TODO|TBD|FIXME|[Ll]orem ipsum)\b|待补充|此处省略/;

const WORDS = {
  en: {
    title: 'Give it a title.',
    short: `It is too thin: write at least ${MIN_WORDS} words.`,
    sentence: (opening: string) => `Split the long sentence that begins "${opening}".`,
    placeholder: (text: string) => `Replace the placeholder "${text}".`,
    uncited: 'Cite the findings, as in [1].',
    unsupported: (claims: string) => `Remove what the findings do not have: ${claims}.`,
  },
  zh: {
    title: '请加上标题。',
    short: `内容太单薄，请至少写 ${MIN_WORDS * 2} 字。`,
    sentence: (opening: string) => `以“${opening}”开头的句子太长，请拆开。`,
    placeholder: (text: string) => `请把占位文字“${text}”换成正文。`,
    uncited: '请像 [1] 这样标注引用的资料。',
    unsupported: (claims: string) => `请删去资料中没有的内容：${claims}。`,
  },
};

/** Corrects the slips that need no judgement: doubled words, stray spaces and repeated paragraphs. Code is left alone. */
export function tidy(article: string): string {
  const pieces = article.replace(/\r\n?/g, '\n').split(CODE);
  return pieces
    .map((piece, index) => (index % 2 ? piece : tidyProse(piece)))
    .join('')
    .trim();
}

function tidyProse(prose: string): string {
  const seen = new Set<string>();
  return prose
    .replace(/\b(the|an|of|to|and|for|with)( \1\b(?!-))+/gi, '$1')
    .replace(/(?<=\p{L}) +(?=[,.;!?](\s|$)|[，。；！？])/gu, '')
    .replace(/([，。；])\1+/g, '$1')
    .split('\n\n')
    .filter((paragraph) => paragraph.length < 40 || (!seen.has(paragraph) && seen.add(paragraph)))
    .join('\n\n');
}

/** A Markdown heading, or a short first line that stands alone and is not a sentence. */
export function titleOf(article: string): string | undefined {
  return (/^#{1,2} ?(.{1,200})\n/.exec(article) ?? /^(.{0,99}[^\s.。,，])\n/.exec(article))?.[1]?.trim();
}

/** What keeps an article from approval. Without findings, its facts cannot be checked. */
export function faultsOf(
  article: string,
  { topic, findings = [], language }: { topic?: string; findings?: Passage[]; language: Language },
): string[] {
  const words = WORDS[language];
  const body = withoutSourceList(article);
  const prose = body
    .split(CODE)
    .filter((_, index) => index % 2 === 0)
    .join(' ');
  const longSentence = prose.split(/[.!?;。！？；\n]/).find((sentence) => lengthOf(sentence) > MAX_SENTENCE_WORDS);
  const placeholder = PLACEHOLDER.exec(prose)?.[0];
  const invented = findings.length > 0 ? unsupported(body, findings, topic) : [];
  return [
    !titleOf(article) && words.title,
    lengthOf(prose) < MIN_WORDS && words.short,
    longSentence && words.sentence(longSentence.trim().slice(0, 30)),
    placeholder && words.placeholder(placeholder),
    findings.length > 0 && citationsIn(body).length === 0 && words.uncited,
    invented.length > 0 && words.unsupported(invented.slice(0, 10).join(', ').slice(0, 1000)),
  ].filter((fault) => typeof fault === 'string');
}

/** In words, of which two Chinese characters make one. */
function lengthOf(text: string): number {
  return text.match(/\p{Script=Han}{1,2}|[^\s\p{P}\p{Script=Han}]+/gu)?.length ?? 0;
}
