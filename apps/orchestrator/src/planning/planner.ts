import { Injectable } from '@nestjs/common';
import { NOT_CONFIRMED, type TaskContext, TaskFailure, TaskRejection } from '#agent';
import { throughOutage } from '#persistence';
import type { Metadata } from '#protocol';
import { Directory } from '#registry';
import type { SkillName } from '#routing';
import { Metrics } from '#telemetry';
import { DEFAULT_SKILL, namesIn, ORCHESTRATOR } from '../names.js';
import type { RunContext } from '../run-state/run-context.js';
import { type Decision, WHOLE } from '../run-state/run-record.js';
import { WORDING } from '../wording.js';
import { WorkflowCatalog } from '../workflows/workflow-catalog.js';
import { clarify } from './clarify.js';
import { EarlierRuns } from './earlier-runs.js';
import { Rejections } from './rejections.js';
import { type CallerRouting, RequestRouter } from './request-router.js';
import { RoutableSkills } from './routable-skills.js';
import { replyTo } from './small-talk.js';

type Task = TaskContext<unknown>;

/** Decides what serves a request: the caller's own choice, or else the router's. */
@Injectable()
export class Planner {
  constructor(
    private readonly router: RequestRouter,
    private readonly routable: RoutableSkills,
    private readonly directory: Directory,
    private readonly catalog: WorkflowCatalog,
    private readonly earlier: EarlierRuns,
    private readonly rejections: Rejections,
    private readonly metrics: Metrics,
  ) {}

  /**
   * Gives a recorded decision with no question left in it.
   * @throws TaskRejection with suggestions, when nothing fits; or without, when the caller declined everything.
   */
  async plan(run: RunContext): Promise<Decision> {
    const { task } = run;
    const first = await run.record('routing', WHOLE, () => throughOutage(task, () => this.decide(task)));
    const reroute = (text: string) => throughOutage(task, () => this.route(task, text));
    const decision = first.questions.length > 0 ? await clarify(run, first, reroute) : first;
    const { selected, declined, candidates, missingScopes } = decision;
    if (selected.length > 0 || decision.reply !== undefined) return decision;
    const { nothingFits, nothingRun, forbidden } = WORDING[task.language];
    if (missingScopes) throw await this.rejections.of(task, forbidden(missingScopes), 'missing_scope', candidates);
    if (decision !== first) throw new TaskRejection(nothingRun, { code: NOT_CONFIRMED });
    const [reason, code] = declined.length > 0 ? [nothingRun, 'declined'] : [nothingFits, 'no_suitable_agent'];
    throw await this.rejections.of(task, reason, code, candidates);
  }

  private async decide(task: Task): Promise<Decision> {
    const { agent, skill } = choiceIn(task.message.metadata);
    const [chosen, { previous, contexts }] = await Promise.all([
      this.chosen(task, agent, skill),
      this.earlier.inConversation(task),
    ]);
    const routing: Decision = chosen
      ? explicit(chosen, skill === undefined)
      : await this.route(task, task.text, { agent, previous });
    for (const { method } of routing.selected) this.metrics.routed.inc({ method });
    if (routing.questions.length > 0) this.metrics.routed.inc({ method: 'question' }, routing.questions.length);
    // A model's reason may quote the request, and the audit log holds no content.
    task.audit('routing.decided', {
      selected: routing.selected.map(({ agent, skill, method, confidence }) => ({ agent, skill, method, confidence })),
      questions: routing.questions.length,
      missingScopes: routing.missingScopes,
    });
    if (!routing.smallTalk) return Object.assign(routing, { contexts });
    const available = await this.routable.available(task.caller, agent);
    return { ...routing, reply: replyTo(routing.smallTalk, available, task.language) };
  }

  private route(task: Task, text: string, options?: Parameters<RequestRouter['route']>[2]): Promise<CallerRouting> {
    return task.span('route', {}, async (span) => {
      const routing = await this.router.route(task, text, options);
      span.set({
        'rookery.routing.selected': routing.selected.map(({ agent, skill }) => `${agent}/${skill}`),
        'rookery.routing.methods': routing.selected.map(({ method }) => method),
        'rookery.routing.questions': routing.questions.length,
      });
      return routing;
    });
  }

  private whyNoSkills({ caller }: Task, agent: string): string {
    const exists = this.directory.skills(caller).some((skill) => skill.agent === agent);
    return exists
      ? `The skills of "${agent}" are reached only by name, so give a skill`
      : `There is no agent "${agent}"`;
  }

  /** The skill that the caller's choice settles. Naming an agent that has several leaves the rest to the router. */
  private async chosen(task: Task, agent?: string, skill?: string): Promise<SkillName | undefined> {
    const { caller } = task;
    if (skill === undefined) {
      if (agent === undefined) return undefined;
      const [only, ...others] = (await this.routable.of(caller, agent)).all;
      if (!only) throw await this.rejections.of(task, this.whyNoSkills(task, agent), 'unknown_agent');
      const routerConfirms = only.effects !== 'none' && only.confirmedBy === 'router' && task.text !== '';
      return others.length === 0 && !routerConfirms ? this.chosen(task, agent, only.skill) : undefined;
    }
    const isWorkflow = agent ? agent === ORCHESTRATOR : (await this.catalog.of(caller.tenant)).has(skill);
    if (isWorkflow) return { agent: ORCHESTRATOR, skill };
    try {
      return await this.directory.resolve(agent ? `${agent}/${skill}` : skill, caller);
    } catch (error) {
      throw error instanceof TaskFailure ? await this.rejections.of(task, error.message, error.details.code) : error;
    }
  }
}

/** A message chooses with `metadata.skill`, as `skill` or `agent/skill`, or with `metadata.agent`. */
function choiceIn({ agent, skill }: Metadata = {}): { agent?: string; skill?: string } {
  const named = typeof skill === 'string' && skill !== DEFAULT_SKILL ? namesIn(skill) : {};
  return { agent: typeof agent === 'string' ? agent : undefined, ...named };
}

function explicit({ agent, skill }: SkillName, byAgent: boolean): Decision {
  const choice = { agent, skill, confidence: 1, method: 'explicit', reason: 'The caller chose it' } as const;
  // The request goes down as it came, so the intent needs no text of its own.
  return {
    selected: [{ ...choice, id: 'step1', text: '', needs: [], ...(byAgent && { chosenBy: 'agent' as const }) }],
    questions: [],
    candidates: [],
    declined: [],
    notes: [],
  };
}
