import { Injectable } from '@nestjs/common';
import { type Caller, Directory } from '#a2a';
import type { RoutableSkill } from '#routing';
import { namesIn, ORCHESTRATOR } from '../names.js';
import type { SavedWorkflow } from '../workflows/saved-workflow.js';
import { type Shelf, WorkflowCatalog } from '../workflows/workflow-catalog.js';

type Skills = readonly RoutableSkill[];

/** What a caller may be routed to. The router keeps a classifier for each array, so equal menus are one array. */
@Injectable()
export class Menu {
  private readonly menus = new WeakMap<Skills, WeakMap<Shelf, Skills>>();
  private readonly byAgent = new WeakMap<Skills, Map<string, Skills>>();

  constructor(
    private readonly directory: Directory,
    private readonly catalog: WorkflowCatalog,
  ) {}

  /** With `agent`, only that agent's skills. */
  async of(caller: Caller, agent?: string): Promise<Skills> {
    const shelf = await this.catalog.of(caller.tenant);
    const offered = this.directory.skills(caller);
    const shelves = remember(this.menus, offered, () => new WeakMap<Shelf, Skills>());
    const menu = remember(shelves, shelf, () => withWorkflows(offered, shelf));
    return agent === undefined ? menu : (remember(this.byAgent, menu, () => groupByAgent(menu)).get(agent) ?? []);
  }
}

function remember<Key extends object, Value>(cache: WeakMap<Key, Value>, key: Key, make: () => Value): Value {
  const value = cache.get(key) ?? make();
  cache.set(key, value);
  return value;
}

function groupByAgent(skills: Skills): Map<string, Skills> {
  const groups = new Map<string, Skills>();
  for (const skill of skills) groups.set(skill.agent, [...(groups.get(skill.agent) ?? []), skill]);
  return groups;
}

/** A workflow is offered to those who may use all that it needs, and has effects if any of its steps may. */
function withWorkflows(offered: Skills, shelf: Shelf): Skills {
  const usable = new Map<string, RoutableSkill>();
  for (const skill of offered) usable.set(skill.skill, skill).set(`${skill.agent}/${skill.skill}`, skill);
  const workflows = new Map<string, RoutableSkill | undefined>();

  function find(target: string): RoutableSkill | undefined {
    const { agent = ORCHESTRATOR, skill } = namesIn(target);
    const saved = agent === ORCHESTRATOR ? shelf.get(skill) : undefined;
    return usable.get(target) ?? (saved && offer(saved));
  }

  function offer({ name, workflow: { steps, description, tags, examples } }: SavedWorkflow) {
    if (workflows.has(name)) return workflows.get(name);
    // Until it is known, it is unusable, which is the truth about a workflow that needs itself.
    workflows.set(name, undefined);
    const uses = steps.map((step) => ({
      step,
      skills: [step.target, ...step.fallback].flatMap((to) => find(to) ?? []),
    }));
    if (uses.some(({ step, skills }) => skills.length === 0 && !step.optional && !step.when)) return undefined;
    if (uses.every(({ skills }) => skills.length === 0)) return undefined;
    const effects = uses.every(({ skills }) => skills.every((skill) => skill.effects === 'none')) ? 'none' : 'keyed';
    workflows.set(name, { agent: ORCHESTRATOR, skill: name, name, description, tags, examples, effects });
    return workflows.get(name);
  }

  const added = [...shelf.values()].flatMap((saved) => offer(saved) ?? []);
  return added.length === 0 ? offered : [...offered, ...added];
}
