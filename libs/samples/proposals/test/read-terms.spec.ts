import { Clarification, Content } from 'rookery';
import { describe, expect, it } from 'vitest';
import type { Proposal } from '../src/proposal.js';
import { readResponse } from '../src/read-response.js';
import { readTerms } from '../src/read-terms.js';

const read = (text: string, known?: Partial<Proposal>) =>
  readTerms(text, {
    known: known ?? {},
    missing: [],
    answering: Boolean(known),
    language: 'en',
    now: new Date(),
    timeZone: 'UTC',
  });

describe('reading terms', () => {
  it.each<[string, string | undefined, number | undefined, number?]>([
    ['Negotiate with the contractor to build a React app in 3 days', 'build a React app', 3],
    ['Negotiate a deadline for the audit: three days, at most 8', 'the audit', 3, 8],
    ['Ask the contractor to fix the roof within 4 days, but no more than a week', 'fix the roof', 4, 7],
    ['I need a logo done in two weeks, 20 days at most', 'a logo', 14, 20],
    ['negotiate a 5-day deadline for the translation', 'the translation', 5],
    ['task: build a website, deadline: 3, maxDeadline: 5', 'build a website', 3, 5],
    ['The report must be ready in 5 days', 'The report must be ready', 5, 5],
    ['帮我和承包商协商，三天内开发一个网站，最多五天', '开发一个网站', 3, 5],
    ['跟乙方谈一下装修的工期，希望两周', '装修', 14],
    ['协商开发支付功能，期限１０天', '开发支付功能', 10],
    ['Negotiate: task "Build a login page", 3 days, don\'t go over 5 days', 'Build a login page', 3, 5],
    ['协商一个任务，5天内完成报告', '完成报告', 5],
    ['协商做官网，5天以内，不能再多了', '做官网', 5, 5],
    ['negotiate with the contractor', undefined, undefined],
    ['build a shed in 3 days, 5 at most', 'build a shed', 3, 5],
    ['三天做完官网，顶多五天', '做完官网', 3, 5],
    ['build 3d models in 1,000 days', 'build 3d models', 1000],
    ['can you do it in 3 days?', undefined, 3],
  ])('%s', (text, task, deadline, maxDeadline) => {
    expect(read(text)).toEqual({ task, deadline, maxDeadline });
  });

  it.each([
    'paint it in 3-5 days',
    'paint it in 1,5 weeks',
    'paint it in 2 months',
    'paint it in 0 days',
    'paint it in a week and a half',
    'paint it in under 7 days',
    'paint it in 3 days, no later than Wednesday',
    'paint it in 3 days, at most 5 dyas',
    '三五天做完官网',
    'paint it in 3 days or 9 days',
  ])('asks about %s', (text) => {
    expect(read(text)).toBeInstanceOf(Clarification);
  });

  it('takes the answer about a limit as the limit', () => {
    const known = { task: 'paint it', deadline: 3 };
    expect([read('5 days', known), read('five', known), read('no limit', known)]).toEqual([
      { maxDeadline: 5 },
      { maxDeadline: 5 },
      {},
    ]);
    expect(read('hmm', known)).toBeInstanceOf(Clarification);
  });

  it.each<[string, boolean | number | undefined]>([
    ['Yes, please', true],
    ['好的，同意', true],
    ['没问题', true],
    ['no', false],
    ['不同意', false],
    ['7 days is too long', false],
    ['我不接受7天', false],
    ["I can't accept 7 days", false],
    ['no, 6 days', 6],
    ['7天太久了，最多六天', 6],
    ['how about six?', 6],
    ['ok, 7 days', 7],
    ['7 days is too long, make it 5 days', 5],
    ['5 days, not 7 days', 5],
    ['8 days is fine', 8],
    ['不错，就这样', true],
    ['7 days is unacceptable', false],
    ['I reject 7 days', false],
    ['7 days? forget it', false],
    ['七天？算了', false],
    ['7 days, you must be joking', undefined],
    ['less than 7 days', undefined],
    ['nah 5 days', undefined],
    ['not sure', undefined],
    ['yes if it is cheaper', undefined],
    ['why 7 days?', undefined],
  ])('takes the answer %s as %s', (text, response) => {
    expect(readResponse(new Content([{ text }]))).toBe(response);
  });
});
