import type { Ranking } from '../classifier/ranking.js';
import { gistOf } from '../classifier/text.js';
import { type Clause, clausesOf, headOf } from './clauses.js';

/** How sure an instruction such as "Translate:" must be for what follows to count as mere material. */
const CLEAR_HEAD = 0.7;

/** The texts to rank for a request: what it asks as a whole, and its clauses. */
export function divide(request: string, classify: (text: string) => Ranking): { whole: string; clauses: Clause[] } {
  const head = headOf(request);
  const best = head ? classify(gistOf(head)).best : undefined;
  if (head && best?.named && best.confidence >= CLEAR_HEAD)
    return { whole: gistOf(head), clauses: [{ text: head, joint: '' }] };
  return { whole: gistOf(request), clauses: clausesOf(request) };
}
