import { Agent, type AgentHooks, Skill, type SkillDefinition, type TaskContext } from '#agent';
import type { Caller } from '#auth';
import { Settings } from '#config';
import { bundle } from '#local';
import { ChatModel, EmbeddingModel } from '#model';
import { Executor } from './executor/executor.js';
import { DEFAULT_SKILL, ORCHESTRATOR } from './names.js';
import { Planner } from './planning/planner.js';
import { RunContext } from './run-state/run-context.js';
import { redoneOnRetry } from './run-state/run-record.js';
import { WorkflowCatalog, type WorkflowSet } from './workflows/workflow-catalog.js';

@Agent({
  name: ORCHESTRATOR,
  description: 'Finds the agents for a request, and sees their work through',
  calls: ['*'],
})
export class OrchestratorAgent implements AgentHooks {
  /** Only a model's calls are taken within a run's steps. */
  readonly needsNoAsyncContext: boolean;
  private readonly skillsByWorkflowSet = new WeakMap<WorkflowSet, SkillDefinition[]>();

  constructor(
    private readonly planner: Planner,
    private readonly executor: Executor,
    private readonly catalog: WorkflowCatalog,
    private readonly settings: Settings,
    chat: ChatModel,
    embeddings: EmbeddingModel,
  ) {
    this.needsNoAsyncContext = !chat.available && !embeddings.available;
  }

  @Skill({
    id: DEFAULT_SKILL,
    name: 'Orchestrate',
    description: 'Routes a request to the skills and workflows that fit it, and joins their answers',
    tags: ['routing', 'workflows'],
    examples: [bundle.examples.request],
    effects: 'keyed',
    confirm: false,
  })
  async orchestrate(task: TaskContext<unknown>): Promise<void> {
    const run = new RunContext(task, this.settings);
    const decision = await this.planner.plan(run);
    if (decision.reply === undefined) await this.executor.execute(run, decision);
    else task.closeWith(decision.reply);
  }

  /** A skill that is not the orchestrator's own is the caller's choice of where to delegate. */
  chooseSkill(): string {
    return DEFAULT_SKILL;
  }

  /** Each workflow is a skill. Its message names it, and the planner takes that as the caller's choice. */
  async dynamicSkills(caller?: Caller): Promise<SkillDefinition[]> {
    const workflowSet = caller ? await this.catalog.of(caller.tenant) : this.catalog.shipped;
    let skills = this.skillsByWorkflowSet.get(workflowSet);
    if (!skills) {
      skills = [...workflowSet.values()].map(({ name, workflow: { description, tags, examples } }) => {
        const about = { id: name, description: description || name, tags: ['workflow', ...tags], examples };
        return { ...about, effects: 'keyed', confirm: false, run: (task) => this.orchestrate(task) };
      });
      this.skillsByWorkflowSet.set(workflowSet, skills);
    }
    return skills;
  }

  redoneOnRetry(steps: ReadonlyMap<string, unknown>): string[] {
    return redoneOnRetry(steps);
  }
}
