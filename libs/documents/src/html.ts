import { convert, type FormatCallback } from 'html-to-text';
import { Unreadable } from './unreadable.js';

/** The parser's time grows with the square of the depth. Browsers stop at about this too. */
const MAX_DEPTH = 500;
const NEEDS_NO_END =
  /^(?:area|base|br|col|embed|hr|img|input|link|meta|param|source|track|wbr|p|li|d[dt]|t[dhr]|option)$/;

const block =
  (transform: (text: string) => string, { breaks = 2, isPre = false } = {}): FormatCallback =>
  (element, walk, builder) => {
    builder.openBlock({ leadingLineBreaks: breaks, isPre });
    walk(element.children, builder);
    builder.closeBlock({ trailingLineBreaks: breaks, blockTransform: (text) => transform(text.trim()) });
  };

const cell: FormatCallback = (element, walk, builder) => {
  walk(element.children, builder);
  builder.addInline(' | ');
};

const FORMATTERS: Record<string, FormatCallback> = {
  ...Object.fromEntries(
    [1, 2, 3, 4, 5, 6].map((level) => [`h${level}`, block((text) => `${'#'.repeat(level)} ${text}`)]),
  ),
  pre: block((text) => `\`\`\`\n${text}\n\`\`\``, { isPre: true }),
  // Row by row: the library's own tables are padded to a grid, which spans and uneven rows make huge.
  tr: block((text) => `| ${text.replace(/\s+/g, ' ')}`, { breaks: 1 }),
  td: cell,
  th: cell,
};

/** A page's text, with its headings, code and table rows marked as in Markdown. */
export function markdownOf(html: string): string {
  assertShallow(html);
  return convert(html, {
    wordwrap: false,
    formatters: FORMATTERS,
    // The default cuts a long page short, and only warns.
    limits: { maxInputLength: Infinity },
    selectors: [
      ...Object.keys(FORMATTERS).map((tag) => ({ selector: tag, format: tag })),
      ...['title', 'nav', 'img', 'hr'].map((selector) => ({ selector, format: 'skip' })),
      { selector: 'a', options: { ignoreHref: true } },
    ],
  });
}

function assertShallow(html: string): void {
  const open: string[] = [];
  for (const [, closing, written = '', empty] of html.matchAll(/<(\/?)([a-z][\w:-]*)(?:\s[^<>]*?)?(\/?)>/gi)) {
    const name = written.toLowerCase();
    if (closing) open.length = open.includes(name) ? open.lastIndexOf(name) : open.length;
    else if (!empty && !NEEDS_NO_END.test(name)) open.push(name);
    if (open.length > MAX_DEPTH) throw new Unreadable(`its tags are nested more than ${MAX_DEPTH} deep`);
  }
}
