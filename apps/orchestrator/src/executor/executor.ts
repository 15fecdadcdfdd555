import { Injectable } from '@nestjs/common';
import { CALL_PREFIX } from '#a2a';
import { type CallOptions, Content, NOT_CONFIRMED, TaskFailure, TaskRejection } from '#agent';
import type { Caller } from '#auth';
import { ChatModel } from '#model';
import { throughOutage } from '#persistence';
import { Directory } from '#registry';
import { textOf } from '#routing';
import { namesIn, ORCHESTRATOR } from '../names.js';
import { Rejections } from '../planning/rejections.js';
import type { RunContext, StepFailure, StepPosition } from '../run-state/run-context.js';
import type { LazyRequest } from '../run-state/run-memory.js';
import {
  type Decision,
  OUTPUT_ARTIFACT,
  partId,
  type PlannedIntent,
  type StepOutline,
  WHOLE,
  type WorkflowSnapshot,
} from '../run-state/run-record.js';
import { WORDING } from '../wording.js';
import { compileWorkflow } from '../workflows/definition/workflow.js';
import { asText } from '../workflows/expressions/template.js';
import { WorkflowCatalog, type WorkflowSet } from '../workflows/workflow-catalog.js';
import { joinAnswers, wordsOf } from './results.js';
import { schedule } from './schedule.js';
import { workflowInput } from './workflow-input.js';
import { type Perform, WorkflowInterpreter } from './workflow-interpreter.js';

/** The code with which an agent rejects a request that is not its kind of work. */
const OUT_OF_SCOPE = 'out_of_scope';

/** Carries a decision out. A plan's intents and a workflow's steps are scheduled and performed in the same way. */
@Injectable()
export class Executor {
  constructor(
    private readonly catalog: WorkflowCatalog,
    private readonly directory: Directory,
    private readonly chat: ChatModel,
    private readonly rejections: Rejections,
  ) {}

  /**
   * @throws TaskFailure whose message keeps the answers that there are, and names each failure.
   * @throws TaskRejection with suggestions, when every agent found its part out of scope; or without, when the
   * caller said no to every part.
   */
  async execute(run: RunContext, decision: Decision): Promise<void> {
    const { selected, candidates, contexts = {}, missingScopes, unserved = [] } = decision;
    const { task } = run;
    const isWorkflow = selected.length === 1 && selected[0]?.agent === ORCHESTRATOR;
    const results = new Map<string, Content>();
    const failures = await schedule(selected, async (intent) => {
      const position = { id: isWorkflow ? WHOLE : intent.id, tolerated: false, within: [] };
      const request = () => requestOf(intent, task.content, results);
      const options: CallOptions = {
        ...(Object.hasOwn(contexts, intent.agent) && { contextId: contexts[intent.agent] }),
        ...(intent.chosenBy && { metadata: { chosenBy: intent.chosenBy } }),
      };
      results.set(intent.id, await run.attempt(position, () => this.perform(run, intent, position, request, options)));
    });

    const wording = WORDING[task.language];
    const isAlone = selected.length === 1 && !isWorkflow && !missingScopes;
    const nothingFits = selected.every((intent) => {
      const failure = failures.get(intent);
      return intent.agent !== ORCHESTRATOR && failure?.rejected && failure.error.code === OUT_OF_SCOPE;
    });
    const declined = selected.filter((intent) => this.isRefusal(run, intent, failures.get(intent)));
    const answers = selected.map((intent) => {
      const [result, error] = [results.get(intent.id), failures.get(intent)?.error];
      if (!error) return result ? wordsOf(result) : wording.notRun(intent.skill);
      // An agent words its own refusal, and with no other answer beside it, that needs no introduction.
      if (isAlone || nothingFits || declined.includes(intent)) return error.message;
      const name = intent.agent === ORCHESTRATOR ? intent.skill : `${error.agent ?? intent.agent}/${intent.skill}`;
      return wording.failed(name, intent.agent === ORCHESTRATOR ? error.step : undefined, error.message);
    });
    answers.push(...unserved.map(wording.unserved));
    const refusal = missingScopes && { code: 'missing_scope', message: wording.forbidden(missingScopes) };
    if (refusal) answers.push(refusal.message);
    if (nothingFits) {
      throw await this.rejections.of(task, joinAnswers(answers), refusal?.code ?? 'no_suitable_agent', candidates);
    }
    const error = [...failures].find(([intent]) => !declined.includes(intent))?.[1].error ?? refusal;
    if (error) {
      const { message: reason, ...details } = error;
      throw new TaskFailure(joinAnswers(answers), { ...details, reason });
    }
    if (declined[0] && results.size === 0) {
      const { message: reason, ...details } = failures.get(declined[0])!.error;
      throw new TaskRejection(joinAnswers(answers), { ...details, reason });
    }
    const [first] = results.values();
    if (isWorkflow && first) await task.emit(first, { id: OUTPUT_ARTIFACT, name: 'output' });
    // One agent's answer has passed through already, as it gave it.
    if (!isAlone || unserved.length > 0) task.closeWith(joinAnswers(answers));
  }

  /**
   * The caller's own no, or an agent's no to what was asked, is an answer that a retry would not change. In a workflow
   * it is a failure once a step may have acted, or when the fault is in the input that the workflow made.
   */
  private isRefusal(run: RunContext, { agent }: PlannedIntent, failure?: StepFailure): boolean {
    if (!failure) return false;
    const { code } = failure.error;
    const refused = code === NOT_CONFIRMED || (failure.rejected && code !== OUT_OF_SCOPE);
    if (!refused || agent !== ORCHESTRATOR) return refused;
    const skills = this.directory.skills(run.task.caller);
    const isHarmless = (target: string) => {
      const named = skills.filter(({ agent, skill }) => target === skill || target === `${agent}/${skill}`);
      return named.length > 0 && named.every(({ effects }) => effects === 'none');
    };
    return code !== 'invalid_input' && !run.broken && [...run.accepted].every(isHarmless);
  }

  private async perform(
    run: RunContext,
    { agent, skill }: StepOutline,
    position: StepPosition,
    request: LazyRequest,
    options: CallOptions,
  ) {
    if (agent !== ORCHESTRATOR) return run.call(position.id, agent ? `${agent}/${skill}` : skill, request, options);
    if (options.version ?? options.timeoutMs ?? options.retry ?? options.undo ?? options.fallback?.length) {
      const problem =
        'A step that runs a workflow takes no version, timeout, retry, fallback or undo; set them on its steps';
      throw new TaskFailure(problem, { code: 'invalid_workflow' });
    }
    const about = {
      'gen_ai.operation.name': 'invoke_workflow',
      'gen_ai.workflow.name': skill,
      [CALL_PREFIX]: partId(position.id, ''),
    };
    return run.task.span(`invoke_workflow ${skill}`, about, () =>
      run.nest(position.within.length, request, (made) => this.runWorkflow(run, skill, position, made)),
    );
  }

  /** A workflow runs inside the task that needs it, however it was chosen. */
  private async runWorkflow(run: RunContext, name: string, position: StepPosition, request: Content): Promise<Content> {
    const within = [...position.within, name];
    if (position.within.includes(name)) {
      throw new TaskFailure(`A workflow runs itself: ${within.join(' runs ')}`, { code: 'workflow_loop' });
    }
    const { caller } = run.task;
    const workflowSet = await run.task.keepAwake(() => throughOutage(run.task, () => this.catalog.of(caller.tenant)));
    const snapshot = await run.record('workflow', position.id, () => this.snapshot(name, workflowSet, caller));
    const current = workflowSet.get(name);
    // A shipped workflow has no versions, and its file may differ between replicas.
    const unchanged = current?.version === snapshot.version && snapshot.version > 0;
    const workflow = unchanged ? current.workflow : compileWorkflow(name, snapshot.definition);

    const input = await workflowInput({ run, id: position.id, name, workflow }, request, this.chat);
    const outlines = new Map(snapshot.outline.map((outline) => [outline.id, outline]));
    const perform: Perform = (step, ...call) => this.perform(run, outlines.get(step.id)!, ...call);
    return new WorkflowInterpreter(run, { ...position, within }, workflow, request, input, perform).execute();
  }

  private snapshot(name: string, workflowSet: WorkflowSet, caller: Caller): WorkflowSnapshot {
    const saved = workflowSet.get(name);
    if (!saved) throw new TaskFailure(`There is no workflow "${name}"`, { code: 'unknown_skill' });
    const offered = new Set(this.directory.skills(caller, { withheld: true }).map(({ skill }) => skill));
    const resolve = (target: string) => {
      const { agent, skill } = namesIn(target);
      const isWorkflow = skill !== name && workflowSet.has(skill) && !offered.has(skill);
      return { agent: agent ?? (isWorkflow ? ORCHESTRATOR : undefined), skill };
    };
    const outline = saved.workflow.steps.map(({ id, target, wait, undo, needs }): StepOutline => {
      if (undo && resolve(undo.skill).agent === ORCHESTRATOR)
        throw new TaskFailure(`The undo of "${id}" must be a skill, and not a workflow`, { code: 'invalid_workflow' });
      return wait ? { id, skill: wait, wait, needs } : { id, ...resolve(target), needs };
    });
    return { name, version: saved.version, definition: saved.definition, outline };
  }
}

/** An intent's own words, with the results that it needs, and every file and data part of the request. */
function requestOf(intent: PlannedIntent, request: Content, results: ReadonlyMap<string, Content>): Content {
  const needed = intent.needs.map((id) => [id, valueOf(results.get(id))]);
  const text = textOf(intent, Object.fromEntries(needed));
  if (intent.method === 'explicit' || text === request.text) return request;
  return new Content([{ text }, ...request.parts.filter((part) => part.text === undefined)]);
}

/** A bare `result` is exact, where the text may have rounded it. */
function valueOf(content = new Content([])): string {
  const { result } = (content.data ?? {}) as { result?: unknown };
  return result === undefined ? wordsOf(content) : asText(result);
}
