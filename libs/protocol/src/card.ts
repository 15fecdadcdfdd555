import type { Metadata } from './model.js';

/** The versions of A2A that Rookery speaks. */
export type ProtocolVersion = '1.0' | '0.3';

/** Below an agent's URL. */
export const CARD_PATH = '/.well-known/agent-card.json';
/** Where a card was before 0.3. */
export const FORMER_CARD_PATH = '/.well-known/agent.json';

/** An A2A 1.0 agent card in its JSON form. */
export interface AgentCard {
  name: string;
  description: string;
  version: string;
  supportedInterfaces: AgentInterface[];
  provider?: { organization: string; url: string };
  documentationUrl?: string;
  capabilities: {
    streaming?: boolean;
    pushNotifications?: boolean;
    extendedAgentCard?: boolean;
    extensions?: AgentExtension[];
  };
  securitySchemes?: Record<string, SecurityScheme>;
  securityRequirements?: SecurityRequirement[];
  defaultInputModes: string[];
  defaultOutputModes: string[];
  skills: AgentSkill[];
  signatures?: { protected: string; signature: string; header?: Metadata }[];
}

export interface AgentInterface {
  url: string;
  protocolBinding: string;
  protocolVersion: string;
  tenant?: string;
}

export interface AgentExtension {
  uri: string;
  description?: string;
  required?: boolean;
  params?: Metadata;
}

export interface AgentSkill {
  id: string;
  name: string;
  description: string;
  tags: string[];
  examples?: string[];
  inputModes?: string[];
  outputModes?: string[];
  securityRequirements?: SecurityRequirement[];
}

/** The kinds that Rookery's own cards declare. It holds exactly one. */
export interface SecurityScheme {
  httpAuthSecurityScheme?: object;
  oauth2SecurityScheme?: object;
  openIdConnectSecurityScheme?: object;
  mtlsSecurityScheme?: object;
}

export interface SecurityRequirement {
  schemes: Record<string, { list?: string[] }>;
}
