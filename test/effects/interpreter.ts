import { setTimeout as sleep } from 'node:timers/promises';
import { Agent, CallFailure, defineApp, Skill, TaskFailure } from 'rookery';

class Declined extends TaskFailure {
  override name = 'Declined';
  constructor(readonly at) {
    super(`${at} was declined`, { code: 'declined' });
  }
}

class Outage extends Error {
  override name = 'Outage';
  constructor(readonly at) {
    super(`${at} met an outage`);
  }
}

const ERRORS = { declined: Declined, outage: Outage };
/** The codes with which those errors fail a task. */
export const PLANNED_CODES = ['declined', 'internal'];

/** The trials under way, by the context that their tasks share. Each has a `witness`, and perhaps `asksBefore` and a `ledger`. */
export const trials = new Map();

/** Runs statements in one task. Each method takes the trail so far (see `Witness`) and returns a longer one. */
class Interpreter {
  constructor(
    private readonly task,
    private readonly witness,
    private readonly asksBefore,
    private readonly ledger?,
  ) {}

  async block(statements, trail) {
    for (const statement of statements) {
      if (statement.id === this.asksBefore) trail = await this.ask({ id: 'interruption' }, trail);
      trail = await this[statement.type](statement, trail);
    }
    return trail;
  }

  async step({ id, fails, throws, tries, ms }, trail) {
    const work = async (key) => {
      const times = this.witness.effect(id, key, trail);
      this.ledger?.note(this.task.id, id, 'done', key);
      if (ms > 0) await sleep(ms);
      if (fails === 'always' || (fails === 'once' && times === 1)) throw new ERRORS[throws](id);
      return `result ${times}`;
    };
    const undo = this.ledger && ((_, key) => this.ledger.note(this.task.id, id, 'undone', key));
    for (let tried = 1; ; tried++) {
      try {
        return this.witness.outcome(id, await this.task.step(id, work, { undo }), trail);
      } catch (error) {
        if (!(error instanceof ERRORS[throws]) || error.message !== new ERRORS[throws](error.at).message)
          this.witness.faults.push(`${id} threw ${String(error)}, which is not its own error`);
        if (tried === tries) throw error;
      }
    }
  }

  /** Just long enough for the task to park. */
  async sleep({ id }, trail) {
    await this.task.sleep(id, 150);
    return trail;
  }

  nested({ id, body }, trail) {
    // A step within another cannot have an undo.
    return this.task.step(id, () => new Interpreter(this.task, this.witness, this.asksBefore).block(body, trail));
  }

  async call({ id, body }, trail) {
    try {
      return (await this.task.call('interpret', { statements: body, trail }, { key: id })).data.trail;
    } catch (error) {
      if (!(error instanceof CallFailure && PLANNED_CODES.includes(error.details.code)))
        this.witness.faults.push(`${id} threw ${String(error)}`);
      throw error;
    }
  }

  async ask({ id }, trail) {
    const answer = await this.task.ask(JSON.stringify(trail), { key: id });
    return this.witness.outcome(id, answer.text, trail);
  }

  async try({ id, body, catches, handler }, trail) {
    let after;
    try {
      after = await this.block(body, trail);
    } catch (error) {
      const isCaught = catches === 'any' || error instanceof ERRORS[catches];
      const outcome = `${isCaught ? 'caught' : 'passed on'} ${error.at ?? error.details?.step}`;
      trail = this.witness.outcome(id, outcome, trail);
      if (!isCaught) throw error;
      return this.block(handler, trail);
    }
    return this.witness.outcome(id, 'no error', after);
  }

  async all({ branches }, trail) {
    return Object.assign({}, ...(await Promise.all(branches.map((branch) => this.block(branch, trail)))));
  }

  async allSettled({ id, branches }, trail) {
    const settled = await Promise.allSettled(branches.map((branch) => this.block(branch, trail)));
    const after = Object.assign({}, trail, ...settled.map(({ value }) => value));
    return this.witness.outcome(id, settled.map(({ status }) => status).join(), after);
  }

  async race({ id, branches }, trail) {
    const [winner, after] = await Promise.race(
      branches.map(async (branch, index) => [index, await this.block(branch, trail)]),
    );
    return this.witness.outcome(id, `branch ${winner}`, after);
  }
}

@Agent({ name: 'interpreter', description: 'Runs generated programs', calls: ['interpret'] })
class InterpreterAgent {
  @Skill({ id: 'interpret', description: 'Runs the statements that it is sent', effects: 'keyed' })
  async interpret(task) {
    const { witness, asksBefore, ledger } = trials.get(task.contextId);
    const { statements, trail } = task.content.data;
    return { trail: await new Interpreter(task, witness, asksBefore, ledger).block(statements, trail) };
  }
}

export const interpreterApp = defineApp({ agents: [InterpreterAgent] });
