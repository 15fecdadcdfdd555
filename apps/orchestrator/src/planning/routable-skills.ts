import { Injectable } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import { isRoutable } from '#agent';
import { type Caller, hasScope } from '#auth';
import { Directory, type DirectorySkill } from '#registry';
import type { RoutableSkill } from '#routing';
import { namesIn, ORCHESTRATOR } from '../names.js';
import type { SavedWorkflow } from '../workflows/saved-workflow.js';
import { WorkflowCatalog, type WorkflowSet } from '../workflows/workflow-catalog.js';

export type Offer = RoutableSkill & { scopes: readonly string[] };
type Offers = readonly Offer[];

export interface Choices {
  /** What the caller may be routed to. */
  usable: Offers;
  /** With what the caller lacks a scope for. It is the same array if there is no such thing. */
  all: Offers;
}

interface TenantSkills {
  offers: Offers;
  scopes: string[];
  /** By the scopes that are lacking and the agent that was named. */
  choices: LRUCache<string, Choices>;
}

/** A tenant's skills and workflows. The router keeps a classifier for each array, so equal sets are one array. */
@Injectable()
export class RoutableSkills {
  private readonly byTenantContent = new WeakMap<Offers, WeakMap<WorkflowSet, TenantSkills>>();

  constructor(
    private readonly directory: Directory,
    private readonly catalog: WorkflowCatalog,
  ) {}

  /** With `agent`, only that agent's skills. */
  async of(caller: Caller, agent?: string): Promise<Choices> {
    const workflowSet = await this.catalog.of(caller.tenant);
    const skills = this.directory.skills(caller, { withheld: true });
    const bySet = remember(this.byTenantContent, skills, () => new WeakMap<WorkflowSet, TenantSkills>());
    const routable = remember(bySet, workflowSet, () =>
      tenantSkills([...skills.filter(isRoutable).map(offerOf), ...workflowOffers(workflowSet, skills)]),
    );
    const lacking = routable.scopes.filter((scope) => !hasScope(caller, scope));
    return remember(routable.choices, JSON.stringify([lacking, agent]), () => {
      const all = agent === undefined ? routable.offers : routable.offers.filter((offer) => offer.agent === agent);
      const usable = all.filter(({ scopes }) => !scopes.some((scope) => lacking.includes(scope)));
      return { usable: usable.length === all.length ? all : usable, all };
    });
  }

  /** What is worth telling the caller of: the usable skills and workflows whose agents are up. */
  async available(caller: Caller, agent?: string): Promise<Offer[]> {
    const { usable } = await this.of(caller, agent);
    const up = this.directory
      .skills(caller)
      .filter((offer) => this.directory.isAvailable(offer.agent, offer.skill, caller));
    const nameOf = (offer: Offer) => `${offer.agent}/${offer.skill}`;
    const names = new Set([...up, ...workflowOffers(await this.catalog.of(caller.tenant), up)].map(nameOf));
    return usable.filter((offer) => names.has(nameOf(offer)));
  }
}

/** An app whose card says nothing of confirming is on a version that does not, so the router asks for it. */
function offerOf(skill: DirectorySkill): Offer {
  // Only a Rookery agent, whose card has `confirm`, reads the skill that a message names.
  if (!skill.enrolled) return { ...skill, routesItself: skill.confirm === undefined };
  if (skill.confirm === undefined) return { ...skill, confirmedBy: 'router' };
  return { ...skill, confirmedBy: skill.confirm ? 'agent' : 'skill' };
}

function tenantSkills(offers: Offers): TenantSkills {
  return { offers, scopes: scopesOf(offers), choices: new LRUCache({ max: 100 }) };
}

const scopesOf = (offers: Offers) => [...new Set(offers.flatMap(({ scopes }) => scopes))];

function remember<Key, Value>(
  cache: { get(key: Key): NoInfer<Value> | undefined; set(key: Key, value: NoInfer<Value>): unknown },
  key: Key,
  make: () => Value,
): Value {
  let value = cache.get(key);
  if (!value) cache.set(key, (value = make()));
  return value;
}

/** A workflow is offered if the steps that it cannot do without are. It has their scopes, and any step's effects. */
function workflowOffers(workflowSet: WorkflowSet, skills: Offers): Offer[] {
  const byName = new Map<string, Offer>();
  for (const skill of skills) byName.set(skill.skill, skill).set(`${skill.agent}/${skill.skill}`, skill);
  const workflows = new Map<string, Offer | undefined>();

  function find(target: string): Offer | undefined {
    const { agent = ORCHESTRATOR, skill } = namesIn(target);
    const saved = agent === ORCHESTRATOR ? workflowSet.get(skill) : undefined;
    return byName.get(target) ?? (saved && offer(saved));
  }

  function offer({ name, workflow: { steps, description, tags, examples } }: SavedWorkflow): Offer | undefined {
    if (workflows.has(name)) return workflows.get(name);
    // Until it is known it is not offered, which is the truth about a workflow that needs itself.
    workflows.set(name, undefined);
    const served = steps
      .filter(({ wait }) => !wait)
      .map(({ target, fallback, optional, when }) => ({
        needed: !optional && !when,
        by: [target, ...fallback].flatMap((skill) => find(skill) ?? []),
      }));
    const used = served.flatMap(({ by }) => by);
    if (used.length === 0 || served.some(({ needed, by }) => needed && by.length === 0)) return undefined;
    const scopes = scopesOf(served.flatMap(({ needed, by }) => (needed ? by.slice(0, 1) : [])));
    const effects = used.every((skill) => skill.effects === 'none') ? 'none' : 'keyed';
    const about = { agent: ORCHESTRATOR, skill: name, name, description, tags, examples };
    // Its steps name their skills, so no agent would ask.
    workflows.set(name, { ...about, effects, scopes, confirmedBy: 'router', singleTurn: true });
    return workflows.get(name);
  }

  return [...workflowSet.values()].flatMap((saved) => offer(saved) ?? []);
}
