import { expect, it } from 'vitest';
import { sourceList, unsupported } from '../src/citations.js';

const passages = [{ source: 'prices-2031.md', text: 'It costs $1,200. See https://shop.example/buy.' }];

it('accepts figures and links from the passages, however they are written', () => {
  const text = `1. 价格是１２００美元【1】。\n2. Buy at https://shop.example/buy [1].\n\n${sourceList(passages, 'en')}`;
  expect(unsupported(text, passages)).toEqual([]);
});

it('names the figures, links and citations that they do not have', () => {
  const text = 'It costs $120, 30% off at https://other.example [1, 2].';
  expect(unsupported(text, passages)).toEqual(['120', '30', 'https://other.example', '[2]']);
});
