import fc from 'fast-check';

const kind = fc.constantFrom('declined', 'outage');

const step = fc.record({
  type: fc.constant('step'),
  fails: fc.constantFrom('never', 'never', 'once', 'once', 'once', 'always'),
  throws: kind,
  tries: fc.constantFrom(1, 1, 1, 2),
  ms: fc.constantFrom(0, 0, 10, 40),
});

/** A list of statements. Inside a step there is no call or question. */
function block(depth, inStep = false) {
  return fc.array(statement(depth, inStep), { minLength: 1, maxLength: 2 });
}

function statement(depth, inStep) {
  const choices = [[4, step]];
  const add = (weight, type, fields = {}) => choices.push([weight, fc.record({ type, ...fields })]);
  if (!inStep) add(1, fc.constant('ask'));
  add(1, fc.constant('sleep'));
  if (depth > 0) {
    const body = block(depth - 1, inStep);
    add(4, fc.constant('try'), { body, catches: fc.oneof(fc.constant('any'), kind), handler: block(0, inStep) });
    add(3, fc.constantFrom('all', 'allSettled', 'race'), { branches: fc.tuple(body, body) });
    add(1, fc.constant('nested'), { body: block(depth - 1, true) });
    if (!inStep) add(2, fc.constant('call'), { body });
  }
  return fc.oneof(...choices.map(([weight, arbitrary]) => ({ weight, arbitrary })));
}

/** Every statement of a block, however deep, in the order written. */
export function statementsIn(statements) {
  return statements.flatMap((each) => [
    each,
    ...[each.body, each.handler, ...(each.branches ?? [])].flatMap((inner) => statementsIn(inner ?? [])),
  ]);
}

/** Gives each statement an `id`, which is its key in the task and the business key of its effect. */
export function numbered(statements) {
  const program = JSON.parse(JSON.stringify(statements));
  statementsIn(program).forEach((each, index) => (each.id = `${each.type}${index}`));
  return program;
}

/** The bodies of skills. Each ends in a step, so that an effect rests on every branch taken before it. */
export const programs = fc
  .tuple(block(2), step)
  .map(([statements, last]) => numbered([...statements, last]))
  .filter((program) => statementsIn(program).length <= 14);

/** A program on one line, for a failure's report. */
export function print(statements) {
  const printOne = ({ type, id, fails, throws, tries, ms, body, catches, handler, branches }) => {
    if (type === 'step') return `${id}(${ms}ms${fails === 'never' ? '' : `, ${throws} ${fails}, tries ${tries}`})`;
    if (type === 'try') return `${id} { ${print(body)} } catch ${catches} { ${print(handler)} }`;
    if (branches) return `${id} [ ${branches.map(print).join(' | ')} ]`;
    return body ? `${id} { ${print(body)} }` : id;
  };
  return statements.map(printOne).join('; ');
}
