import { randomUUID } from 'node:crypto';
import { isTerminal, stateOf } from 'rookery';
import { eventually, Reply } from 'rookery/testing';
import { TaskLog } from '../../libs/runtime/src/log/task-log.js';
import { PLANNED_CODES, trials } from './interpreter.js';
import { Ledger } from './ledger.js';
import { statementsIn } from './programs.js';
import { Witness } from './witness.js';

const AGENT = 'interpreter';
const TASK_NOT_CANCELABLE = -32002;

/** Passes every commit that a run makes on this replica through its trial. */
export function interceptCommits(replica) {
  const journal = replica.nest.get(TaskLog);
  const append = journal.append.bind(journal);
  journal.append = (row, change) => {
    const commit = () => append(row, change);
    const isByRun = change.expected && !change.drafts.some(({ type }) => type === 'turn');
    return isByRun ? trials.get(row.contextId).intercept(row.id, commit) : commit();
  };
}

/**
 * One program, taken to its end by a caller who answers each question and retries each failure. It meets at most one
 * more interruption: `crashBefore`, `crashAfter` or `cancelBefore` the commit of that number, counting its children's
 * too, or a question before the statement `asksBefore`.
 */
export class Trial {
  witness = new Witness();
  commits = 0;
  asksBefore;
  ledger?;
  protected readonly contextId = randomUUID();

  constructor(
    protected readonly network,
    private readonly token,
    private readonly program,
    readonly interruption = {},
  ) {
    this.asksBefore = interruption.asksBefore;
    trials.set(this.contextId, this);
  }

  async run() {
    const { witness } = this;
    const statements = statementsIn(this.program);
    const parts = [{ data: { statements: this.program, trail: {} } }];
    const failing = (fails) => statements.filter((each) => each.fails === fails).length;
    // Each retry gets past at least one step that fails once, or past the cancellation.
    let retries = failing('once') + 1;

    let reply = await this.send({ parts, metadata: { skill: 'interpret' } });
    while (reply.state !== 'completed') {
      const { taskId, state, statusText } = reply;
      if (state === 'input-required') {
        witness.bind(JSON.parse(statusText));
        // Every answer differs, so that a question which is asked again shows as another outcome.
        reply = await this.answer(taskId);
        continue;
      }
      const code = reply.task.status.message?.metadata?.error?.code;
      const isPlanned = state === 'canceled' ? this.interruption.cancelBefore : PLANNED_CODES.includes(code);
      if (!isPlanned) return void witness.faults.push(`The task ended ${state}, with ${code}: ${statusText}`);
      // A task that was undone cannot be retried.
      if (this.ledger) return;
      if (retries-- === 0) {
        if (failing('always') === 0) witness.faults.push(`No retry got past "${statusText}"`);
        return;
      }
      reply = await this.send({ parts, metadata: { skill: 'interpret', retryOf: taskId } });
    }
    witness.bind(reply.data.trail);
  }

  async intercept(taskId, commit) {
    const { crashBefore, crashAfter, cancelBefore } = this.interruption;
    const number = ++this.commits;
    if (number === crashBefore) return this.crash(taskId);
    if (number === cancelBefore) await this.cancel();
    const logged = await commit();
    return number === crashAfter ? this.crash(taskId) : logged;
  }

  /** A run that gets no reply to its commit is lost, and writes nothing more. Its lease ends at once. */
  private async crash(taskId) {
    const { database } = this.network;
    await database.query(
      'UPDATE rookery.tasks SET worker = NULL, lease_until = now() WHERE id = $1 AND worker IS NOT NULL',
      [taskId],
    );
    await database.notify(`queue:${AGENT}`);
  }

  private async cancel() {
    const [{ id }] = await this.network.database.query(
      `SELECT id FROM rookery.tasks WHERE context_id = $1 AND actor = '' ORDER BY id DESC LIMIT 1`,
      [this.contextId],
    );
    // A child may still commit after the top task has ended.
    await this.call('CancelTask', { id }).catch((error) => {
      if (error.code !== TASK_NOT_CANCELABLE) throw error;
    });
  }

  /** A task that sleeps beside its question may wake, and end without the answer. */
  private async answer(taskId) {
    return this.send({ taskId, parts: [{ text: randomUUID() }] }).catch(async (error) => {
      const task = await this.call('GetTask', { id: taskId });
      if (!isTerminal(stateOf(task.status.state))) throw error;
      return new Reply({ task });
    });
  }

  private async send(fields) {
    const message = { messageId: randomUUID(), role: 'ROLE_USER', contextId: this.contextId, ...fields };
    return new Reply(await this.call('SendMessage', { message }));
  }

  private call(method, params) {
    return this.network.call(AGENT, method, params, { token: this.token });
  }
}

/** A trial whose steps have undos. It goes on until each of its tasks has ended and been undone. */
export class UndoTrial extends Trial {
  override ledger = new Ledger();

  override async run() {
    await super.run();
    const sql = 'SELECT id, state, undo, lease_until FROM rookery.tasks WHERE context_id = $1';
    const settled = async () => {
      const tasks = await this.network.database.query(sql, [this.contextId]);
      return tasks.every(({ state, lease_until }) => isTerminal(state) && lease_until === null) && tasks;
    };
    const tasks = await eventually(settled, { everyMs: 100, timeoutMs: 30_000 });
    this.witness.faults.push(...tasks.flatMap((task) => this.ledger.faultsOf(task)));
  }
}
