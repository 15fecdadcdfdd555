import { parse } from 'yaml';
import { z } from 'zod';

/** A run of text under one heading, or on one page or row. */
export interface Section {
  name?: string;
  /** The headings above it, and their keywords. */
  about: string[];
  text: string;
  sample?: boolean;
}

const words = z
  .union([z.string(), z.array(z.coerce.string())])
  .transform((given) => [given].flat())
  .catch([]);
const FrontMatter = z.object({
  title: words,
  keywords: words,
  tags: words,
  sample: z.boolean().optional().catch(false),
});

const FRONT_MATTER = /^---\n(\w+:[^]{0,10000}?)\n---(?:\n|$)/;
const FENCE = /^\s*(`{3,}|~{3,})/;
const HEADING = /^ {0,3}(#{1,6})(?: |(?=\p{Script=Han}))(.{1,300})$/u;
const UNDERLINE = /^(={3,}|-{3,})$/;
const KEYWORDS = /^(?:keywords|关键词|关键字) ?[:：](.{1,1000})$/i;

/** Splits Markdown or plain text at its headings. A line `Keywords: …` adds search words to the heading above it. */
export function sectionsOf(markdown: string): Section[] {
  const [header = '', yaml = ''] = FRONT_MATTER.exec(markdown) ?? [];
  const { title, keywords, tags, sample } = frontMatterOf(yaml);
  const root = {
    level: 0,
    name: title[0]?.slice(0, 300),
    about: [[...title, ...keywords, ...tags].join('\n').slice(0, 1000)],
  };
  const outline = [root];
  const sections: Section[] = [];
  let lines: string[] = [];
  let fence: string | undefined;

  const innermost = () => outline.at(-1) ?? root;
  const endSection = () => {
    const text = lines.join('\n').trim();
    if (text) sections.push({ name: innermost().name, about: outline.flatMap(({ about }) => about), text, sample });
    lines = [];
  };
  const startSection = (level: number, name: string) => {
    endSection();
    while (innermost().level >= level) outline.pop();
    outline.push({ level, name, about: [name] });
  };

  for (const line of markdown.slice(header.length).split('\n')) {
    const mark = FENCE.exec(line)?.[1];
    if (fence || mark) {
      fence = fence && mark?.startsWith(fence) ? undefined : (fence ?? mark);
      lines.push(line);
      continue;
    }
    const [, hashes, heading = ''] = HEADING.exec(line) ?? [];
    const listed = KEYWORDS.exec(line)?.[1];
    const underlined = UNDERLINE.test(line) && !lines.at(-2) && lines.at(-1);
    if (hashes) startSection(hashes.length, heading.replace(/ #+$/, '').trim());
    else if (underlined && underlined.length <= 300) startSection(line.startsWith('=') ? 1 : 2, lines.pop() ?? '');
    else if (listed && innermost().about.length < 20) innermost().about.push(listed);
    else lines.push(line);
  }
  endSection();
  return sections;
}

/** A slip in the front matter should not cost the text below it. */
function frontMatterOf(yaml: string): z.infer<typeof FrontMatter> {
  try {
    return FrontMatter.parse({ ...parse(yaml) });
  } catch {
    return FrontMatter.parse({});
  }
}
