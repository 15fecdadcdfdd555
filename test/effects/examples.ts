import { numbered } from './programs.js';

const step = (ms = 0, fails = 'never') => ({ type: 'step', fails, throws: 'outage', tries: 1, ms });
const ask = { type: 'ask' };
const call = (...body) => ({ type: 'call', body });
const nested = (...body) => ({ type: 'nested', body });
const attempt = (body, handler) => ({ type: 'try', body, catches: 'any', handler });
const parallel = (type, ...branches) => ({ type, branches });

/** Shapes that matter, and that a short random search may miss. */
export const examples = [
  // A payment is refunded, and then comes a question.
  [step(), attempt([step(0, 'once')], [step(), ask]), step()],
  // A child pays, and then fails.
  [call(step(), step(0, 'once')), step()],
  // A failure is on its way out of a step or a child while another branch goes on.
  [parallel('all', [nested(step(0, 'once'))], [step(), step(), step()]), step()],
  [parallel('all', [call(step(0, 'once'))], [step(10), step(10), step(10)]), step()],
  // The loser of a race ends later.
  [parallel('race', [ask], [step(10)]), step(), ask, step()],
  [parallel('race', [call(step(40))], [step(), step()]), step(40), step(0, 'once')],
  [parallel('race', [nested(step(), step(40))], [step(10)]), step(40), step(0, 'once')],
  // Two failures compete for one `catch`.
  [attempt([parallel('all', [step(40, 'once')], [call(step(0, 'once'))])], [step(40)]), step(0, 'once')],
].map((statements) => [numbered(statements)]);
