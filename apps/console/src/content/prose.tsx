import MarkdownIt, { type Token } from 'markdown-it';
import { type ComponentChildren, h } from 'preact';
import { useMemo } from 'preact/hooks';
import { OutsideLink } from './link.js';

const markdown = new MarkdownIt({ html: false, breaks: true });

/** A plain answer such as `2*3*4` must keep its stars, so only a heading or a fence makes a text Markdown. */
const IS_MARKDOWN = /^(#{1,6} \S|```)/m;
const LONGEST_MARKDOWN = 100_000;

/** An agent's text. Markdown is parsed into elements of our choosing, and no string ever becomes HTML. */
export function Prose({ text }: { text: string }) {
  return useMemo(() => {
    if (text.length > LONGEST_MARKDOWN || !IS_MARKDOWN.test(text))
      return (
        <p class="text" dir="auto">
          {text}
        </p>
      );
    return (
      <div class="prose" dir="auto">
        {elementsOf(markdown.parse(text, {}).values())}
      </div>
    );
  }, [text]);
}

/** Consumes tokens up to the one that closes the enclosing element. */
function elementsOf(tokens: Iterator<Token, undefined>): ComponentChildren[] {
  const elements: ComponentChildren[] = [];
  for (let token; (token = tokens.next().value) && token.nesting >= 0;) {
    elements.push(token.nesting > 0 ? containerOf(token, elementsOf(tokens)) : leafOf(token));
  }
  return elements;
}

function containerOf(token: Token, children: ComponentChildren[]): ComponentChildren {
  if (token.tag === 'a') return <OutsideLink url={String(token.attrGet('href'))}>{children}</OutsideLink>;
  if (token.hidden) return children;
  // The page has the first two levels of heading.
  const tag = token.type === 'heading_open' ? (token.tag === 'h1' ? 'h3' : 'h4') : token.tag;
  return h(tag, { start: token.attrGet('start') }, children);
}

function leafOf(token: Token): ComponentChildren {
  switch (token.type) {
    case 'inline':
      return elementsOf((token.children ?? []).values());
    case 'image':
      // Loading it would tell its host who reads what.
      return <OutsideLink url={String(token.attrGet('src'))}>{token.content || 'image'}</OutsideLink>;
    case 'fence':
    case 'code_block':
      return <pre tabIndex={0}>{token.content}</pre>;
    case 'code_inline':
      return <code>{token.content}</code>;
    default:
      return token.tag ? h(token.tag, null) : token.content;
  }
}
