import type { AgentCard, SecurityRequirement, SecurityScheme } from '#protocol';

const TYPES = {
  httpAuthSecurityScheme: 'http',
  oauth2SecurityScheme: 'oauth2',
  openIdConnectSecurityScheme: 'openIdConnect',
  mtlsSecurityScheme: 'mutualTLS',
};

function mapValues<From, To>(record: Record<string, From> | undefined, map: (value: From) => To) {
  return record && Object.fromEntries(Object.entries(record).map(([key, value]) => [key, map(value)]));
}

function writeScheme(scheme: SecurityScheme) {
  const [[kind, fields]] = Object.entries(scheme) as [[keyof SecurityScheme, object]];
  return { type: TYPES[kind], ...fields };
}

function writeSecurity(requirements: SecurityRequirement[] | undefined) {
  return requirements?.map(({ schemes }) => mapValues(schemes, ({ list = [] }) => list));
}

/** Where 0.3 says what 1.0 says in `supportedInterfaces` and `capabilities`. */
function endpointsOf({ supportedInterfaces, capabilities }: AgentCard) {
  const additionalInterfaces = supportedInterfaces
    .filter(({ protocolVersion }) => protocolVersion === '0.3')
    .map(({ url, protocolBinding }) => ({ url, transport: protocolBinding }));
  return {
    protocolVersion: '0.3.0',
    url: additionalInterfaces[0]?.url,
    preferredTransport: additionalInterfaces[0]?.transport,
    additionalInterfaces,
    supportsAuthenticatedExtendedCard: capabilities.extendedAgentCard,
  };
}

/** A 1.0 card with 0.3's fields beside its own, so that a client of either version can read it. */
export function writeCard(card: AgentCard) {
  return {
    ...card,
    ...endpointsOf(card),
    securitySchemes: mapValues(card.securitySchemes, (scheme) => ({ ...scheme, ...writeScheme(scheme) })),
    security: writeSecurity(card.securityRequirements),
    skills: card.skills.map((skill) => ({ ...skill, security: writeSecurity(skill.securityRequirements) })),
  };
}

/** The card of 0.3's protocol buffers. It has no room for what the signature covers, so it goes unsigned. */
export function writeProtoCard(card: AgentCard) {
  const { supportedInterfaces: _interfaces, signatures: _signatures, securityRequirements, ...same } = card;
  const { extendedAgentCard: _extended, ...capabilities } = card.capabilities;
  const skills = card.skills.map(({ securityRequirements: security, ...skill }) => ({ ...skill, security }));
  return { ...same, ...endpointsOf(card), capabilities, security: securityRequirements, skills };
}
