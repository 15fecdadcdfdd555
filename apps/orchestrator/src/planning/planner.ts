import { Injectable, Logger } from '@nestjs/common';
import { type Caller, Directory, type Metadata, Settings, type TaskContext, TaskFailure } from '#a2a';
import { ChatModel, EmbeddingModel } from '#model';
import { type RouteOptions, Router, type Routing, type SkillName } from '#routing';
import { type Decision, WHOLE } from '../execution/ledger.js';
import { throughOutage } from '../execution/outage.js';
import type { Run } from '../execution/run.js';
import { DEFAULT_SKILL, namesIn, ORCHESTRATOR } from '../names.js';
import { WORDING } from '../wording.js';
import { WorkflowCatalog } from '../workflows/workflow-catalog.js';
import { clarify } from './clarify.js';
import { EarlierRuns } from './earlier-runs.js';
import { Menu } from './menu.js';
import { rejection, suggest } from './suggestions.js';

type Task = TaskContext<unknown>;

/** Decides what serves a request: the caller's own choice, or else the router's. */
@Injectable()
export class Planner {
  private readonly router: Router;
  /** A task makes its signal on demand, and routing by words alone has nothing to abort. */
  private readonly waitsForModels: boolean;

  constructor(
    private readonly menu: Menu,
    private readonly directory: Directory,
    private readonly catalog: WorkflowCatalog,
    private readonly earlier: EarlierRuns,
    chat: ChatModel,
    embeddings: EmbeddingModel,
    settings: Settings,
  ) {
    const logger = new Logger(Router.name);
    this.router = new Router({
      chat,
      embeddings,
      chatTimeoutMs: settings.ROUTING_MODEL_TIMEOUT,
      embeddingTimeoutMs: settings.ROUTING_EMBEDDING_TIMEOUT,
      onError: (error) => logger.warn(String(error)),
    });
    this.waitsForModels = chat.available || embeddings.available;
  }

  /** With `agent`, only that agent's skills are candidates. */
  async route(
    caller: Caller,
    text: string,
    options: Omit<RouteOptions, 'skills'> & { agent?: string } = {},
  ): Promise<Routing> {
    const { agent, previous, signal } = options;
    return this.router.route(text, { skills: await this.menu.of(caller, agent), previous, signal });
  }

  /**
   * Gives a recorded decision with no question left in it. It selects nothing if the caller declined everything.
   * @throws TaskRejection with suggestions, when nothing fits.
   */
  async plan(run: Run): Promise<Decision> {
    const { task } = run;
    const decision = await run.record('routing', WHOLE, () => throughOutage(task, () => this.decide(task)));
    if (decision.questions.length > 0) {
      return clarify(run, decision, (text) =>
        throughOutage(task, () => this.route(task.caller, text, { signal: task.signal })),
      );
    }
    if (decision.selected.length > 0) return decision;
    const { nothingFits, nothingRun } = WORDING[task.language];
    const [reason, code] = decision.declined.length > 0 ? [nothingRun, 'declined'] : [nothingFits, 'no_suitable_agent'];
    throw await this.rejection(task, reason, code, decision.candidates);
  }

  private async decide(task: Task): Promise<Decision> {
    const { agent, skill } = choiceIn(task.message.metadata);
    const [chosen, { previous, contexts }] = await Promise.all([
      this.chosen(task, agent, skill),
      this.earlier.inConversation(task),
    ]);
    const routing = chosen
      ? explicit(chosen)
      : await this.route(task.caller, task.text, {
          agent,
          previous,
          signal: this.waitsForModels ? task.signal : undefined,
        });
    // A model's reason may quote the request, and the audit log holds no content.
    task.audit('routing.decided', {
      selected: routing.selected.map(({ agent, skill, method, confidence }) => ({ agent, skill, method, confidence })),
      questions: routing.questions.length,
    });
    return { ...routing, contexts };
  }

  /** The skill that the caller's choice settles. Naming an agent that has several leaves the rest to the router. */
  private async chosen(task: Task, agent?: string, skill?: string): Promise<SkillName | undefined> {
    const { caller } = task;
    if (skill === undefined) {
      if (agent === undefined) return undefined;
      const [only, ...others] = await this.menu.of(caller, agent);
      if (!only) throw await this.rejection(task, `There is no agent "${agent}" that you may use`, 'unknown_agent');
      return others.length === 0 ? only : undefined;
    }
    const isWorkflow = agent ? agent === ORCHESTRATOR : (await this.catalog.of(caller.tenant)).has(skill);
    if (isWorkflow) return { agent: ORCHESTRATOR, skill };
    try {
      return await this.directory.resolve(agent ? `${agent}/${skill}` : skill, caller);
    } catch (error) {
      throw error instanceof TaskFailure ? await this.rejection(task, error.message, error.details.code) : error;
    }
  }

  private async rejection(task: Task, reason: string, code: string, closest: readonly SkillName[] = []) {
    return rejection(
      reason,
      code,
      suggest(closest, await throughOutage(task, () => this.menu.of(task.caller)), task.language),
      task.language,
    );
  }
}

/** A message chooses with `metadata.skill`, as `skill` or `agent/skill`, or with `metadata.agent`. */
function choiceIn({ agent, skill }: Metadata = {}): { agent?: string; skill?: string } {
  const named = typeof skill === 'string' && skill !== DEFAULT_SKILL ? namesIn(skill) : {};
  return { agent: typeof agent === 'string' ? agent : undefined, ...named };
}

function explicit({ agent, skill }: SkillName): Decision {
  const choice = { agent, skill, confidence: 1, method: 'explicit', reason: 'The caller chose it' } as const;
  // The request goes down as it came, so the intent needs no text of its own.
  return {
    selected: [{ ...choice, id: 'step1', text: '', needs: [] }],
    questions: [],
    candidates: [],
    declined: [],
    notes: [],
  };
}
