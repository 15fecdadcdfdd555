import { Injectable } from '@nestjs/common';
import type { SkillOptions } from '#agent';
import { type Caller, CardSigner, hasScope, SecretBox, securitySchemesOf } from '#auth';
import { Settings } from '#config';
import type { AgentCard, AgentSkill } from '#protocol';
import { skillsExtension } from '#registry';
import type { HostedAgent } from '#runtime';
import { AgentAddresses } from './agent-addresses.js';

const ANY_MODE = ['text/plain', 'application/json', '*/*'];

export interface PublishedCard {
  card: AgentCard;
  /** When this replica first served it. */
  since: Date;
}

/** Makes cards from what the decorators declare. */
@Injectable()
export class AgentCards {
  private readonly published = new Map<string, PublishedCard & { unsigned: string }>();

  constructor(
    private readonly settings: Settings,
    private readonly addresses: AgentAddresses,
    private readonly signer: CardSigner,
    private readonly box: SecretBox,
  ) {}

  /** The signed public card. With a caller, the extended one: it adds the hidden skills that the caller may use. */
  async cardOf(agent: HostedAgent, caller?: Caller): Promise<AgentCard> {
    if (!caller) return (await this.publicCard(agent)).card;
    const skills = await agent.skillsFor(caller);
    const shown = skills.filter(
      ({ hidden, scopes = [] }) => !hidden || scopes.every((scope) => hasScope(caller, scope)),
    );
    return this.signer.sign(this.describe(agent, shown), this.addresses.publicUrlOf(agent.name));
  }

  /** Signed again only when the agent's skills change. */
  async publicCard(agent: HostedAgent): Promise<PublishedCard> {
    const skills = (await agent.skillsFor()).filter(({ hidden }) => !hidden);
    const card = this.describe(agent, skills);
    const unsigned = JSON.stringify(card);
    const known = this.published.get(agent.name);
    if (known?.unsigned === unsigned) return known;
    const signed = await this.signer.sign(card, this.addresses.publicUrlOf(agent.name));
    const fresh = { unsigned, card: signed, since: new Date() };
    this.published.set(agent.name, fresh);
    return fresh;
  }

  private describe({ name, options }: HostedAgent, skills: SkillOptions[]): AgentCard {
    return {
      name,
      description: options.description,
      version: options.version,
      supportedInterfaces: this.addresses.interfacesOf(name),
      provider: options.provider,
      documentationUrl: options.documentationUrl,
      capabilities: {
        streaming: true,
        pushNotifications: this.box.available,
        extendedAgentCard: true,
        extensions: [...(options.extensions ?? []), skillsExtension(skills, options.deduplicate)],
      },
      ...securitySchemesOf(this.settings),
      defaultInputModes: options.inputModes ?? ANY_MODE,
      defaultOutputModes: options.outputModes ?? ANY_MODE,
      skills: skills.map((skill) => describeSkill(skill, this.settings)),
    };
  }
}

function describeSkill(skill: SkillOptions, settings: Settings): AgentSkill {
  const { id, name = id, description, examples, inputModes, outputModes, scopes } = skill;
  const securityRequirements = scopes?.length ? securitySchemesOf(settings, scopes).securityRequirements : undefined;
  // The specification requires at least one tag.
  const tags = skill.tags?.length ? skill.tags : [id];
  return { id, name, description, tags, examples, inputModes, outputModes, securityRequirements };
}
