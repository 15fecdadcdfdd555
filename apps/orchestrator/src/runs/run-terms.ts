import { z } from 'zod';
import type { ChangedRun, IndexedRun, TaskSearch } from '#persistence';
import { fromJson, isObject } from '#protocol';
import { DEFAULT_SKILL, ORCHESTRATOR } from '../names.js';
import { requestIn, shortened } from './request-text.js';

const MOST_SKILLS = 50;
const LONGEST_TERM = 200;

/** A word, or one character of a script that has no spaces between its words. */
const UNSPACED = String.raw`\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}`;
const WORD = new RegExp(String.raw`[${UNSPACED}]|(?:(?![${UNSPACED}])[\p{L}\p{M}\p{N}])+`, 'gu');

const term = (kind: 'word' | 'name' | 'calls' | 'tenant' | 'owner' | 'subject', value: string) =>
  `${kind}:${shortened(value, LONGEST_TERM)}`;

const wordsOf = (text: string): string[] => text.normalize('NFKC').toLowerCase().match(WORD) ?? [];

/** A `name` is a word of a run's user or skills, which an operator may see. A `word` is one of those, or of its request. */
export function indexed({
  id,
  owner,
  tenant,
  subject,
  skill,
  opening,
  details,
  skills: known,
}: ChangedRun): IndexedRun {
  const own = skill === DEFAULT_SKILL ? [] : [`${ORCHESTRATOR}/${skill}`];
  const skills = [...new Set([...known, ...own, ...details.flatMap(skillsIn)])].slice(0, MOST_SKILLS);
  const names = wordsOf([subject, ...skills].join(' '));
  const terms = [
    term('tenant', tenant),
    term('owner', owner),
    term('subject', subject),
    ...skills.flatMap((name) => [name, ...name.split('/')]).map((name) => term('calls', name.toLowerCase())),
    ...names.map((word) => term('name', word)),
    ...[...names, ...wordsOf(requestIn(opening))].map((word) => term('word', word)),
  ];
  return { id, terms: [...new Set(terms)], skills };
}

const name = z.string().regex(/^[^\0\p{Cs}]+$/u);
const named = z.object({ agent: name, skill: name }).transform(({ agent, skill }) => `${agent}/${skill}`);

/** The skills that an audit row about routing or a call names. A row that was tampered with must not stop the index. */
function skillsIn(detail: string): string[] {
  const row = fromJson(detail);
  const targets: unknown[] = isObject(row) && Array.isArray(row.selected) ? row.selected : [row];
  return targets.flatMap((target) => (typeof target === 'string' ? name : named).safeParse(target).data ?? []);
}

export interface RunQuery {
  q?: string;
  calls?: string;
}

interface Searcher {
  /** The runs to search. An `owner` comes with its `tenant`. */
  within: { tenant?: string; owner?: string; subject?: string };
  /** The tenant whose requests the caller may read. In others, only names match. */
  reads?: string;
}

/** An id is looked up, and anything else is words that a run must all have. */
export function searchFor({ q = '', calls }: RunQuery, { within, reads }: Searcher): TaskSearch {
  const text = q.trim().toLowerCase();
  const byId = z.regexes.guid.test(text) ? { id: text } : /^[\da-f]{32}$/.test(text) ? { traceId: text } : undefined;
  const words = byId || !text ? [] : wordsOf(text);
  // A text with no word in it finds nothing.
  if (!byId && text && words.length === 0) words.push('');
  if (words.length === 0 && !calls) return { ...byId };
  const termsOf = (kind: 'name' | 'word', tenant?: string) => [
    // An owner has one tenant, and each common term is a long list for the index to read through.
    ...(within.owner ? [term('owner', within.owner)] : tenant ? [term('tenant', tenant)] : []),
    ...(within.subject ? [term('subject', within.subject)] : []),
    ...(calls ? [term('calls', calls.toLowerCase())] : []),
    ...words.map((word) => term(kind, word)),
  ];
  const byNames = termsOf('name', within.tenant);
  if (reads === undefined || words.length === 0) return { ...byId, terms: [byNames] };
  if (within.tenant === undefined) return { terms: [termsOf('word', reads), byNames] };
  return { terms: [within.tenant === reads ? termsOf('word', reads) : byNames] };
}
