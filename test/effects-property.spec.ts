import fc from 'fast-check';
import { startNetwork } from 'rookery/testing';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import orchestrator from '../apps/orchestrator/src/main.js';
import { examples } from './effects/examples.js';
import { interpreterApp } from './effects/interpreter.js';
import { print, programs, statementsIn } from './effects/programs.js';
import { interceptCommits, Trial, UndoTrial } from './effects/trial.js';

// For a longer search: PROPERTY_SEED=7 PROPERTY_RUNS=500 npx vitest run test/effects-property.spec.ts
const seed = Number(process.env.PROPERTY_SEED ?? 1);
const numRuns = Number(process.env.PROPERTY_RUNS ?? 18);

describe('a skill that is interrupted at any commit by a crash, an answer or a retry', () => {
  let network, token;
  beforeAll(async () => {
    const env = { LOG_LEVEL: 'silent', RATE_LIMIT_PER_SECOND: '100000' };
    network = await startNetwork({ apps: [orchestrator, interpreterApp], env });
    token = await network.token({ ttl: '1d' });
    interceptCommits(network.app(interpreterApp.name));
  });
  afterAll(() => network.close());

  /** Runs the program once to count its commits, and then once for each interruption, side by side. */
  async function faultsOf(program, Kind) {
    const plain = new Kind(network, token, program);
    await plain.run();
    expect(plain.commits).toBeGreaterThan(0);
    const interruptions = statementsIn(program).map(({ id }) => ({ asksBefore: id }));
    for (let n = 1; n <= plain.commits; n++)
      interruptions.push({ crashBefore: n }, { crashAfter: n }, { cancelBefore: n });
    const interrupted = interruptions.map((interruption) => new Kind(network, token, program, interruption));
    await Promise.all(interrupted.map((trial) => trial.run()));
    return [plain, ...interrupted].flatMap(({ interruption, witness }) =>
      witness.faults.slice(0, 1).map((fault) => `${JSON.stringify(interruption)}: ${fault}`),
    );
  }

  function expectToHold(Kind, options) {
    const holds = async (program) => {
      expect({ [print(program)]: await faultsOf(program, Kind) }).toEqual({ [print(program)]: [] });
    };
    // Programs are small, and a fault that needs a certain timing would mislead the shrinker.
    return fc.assert(fc.asyncProperty(programs, holds), { seed, unbiased: true, endOnFailure: true, ...options });
  }

  it('runs no effect under two keys, and takes no other branch', { timeout: numRuns * 10_000 }, () =>
    expectToHold(Trial, { numRuns, examples }),
  );

  it('has each effect undone, unless it completes', { timeout: numRuns * 10_000 }, () =>
    expectToHold(UndoTrial, { numRuns: Math.ceil(numRuns / 4) }),
  );
});
