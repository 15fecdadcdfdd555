import { ROLES } from '#protocol';
import { bool, type Codec, enumeration, type Field, message, string, struct, timestamp } from './codec.js';

/** The messages whose field numbers are the same in 1.0 and 0.3. A card's are as far as Rookery's cards use them. */

/** A message's fields, but for its parts and what only 1.0 has. */
export const MESSAGE_FIELDS: Record<string, Field> = {
  messageId: [1, string],
  contextId: [2, string],
  taskId: [3, string],
  role: [4, enumeration(ROLES)],
  metadata: [6, struct],
  extensions: [7, [string]],
};

/** A task and its events, around the types in which the versions differ. `statusFields` end a status update. */
export function taskMessages(State: Codec, Message: Codec, Artifact: Codec, statusFields: Record<string, Field>) {
  const Status = message({ state: [1, State], message: [2, Message], timestamp: [3, timestamp] });
  const Task = message({
    id: [1, string],
    contextId: [2, string],
    status: [3, Status],
    artifacts: [4, [Artifact]],
    history: [5, [Message]],
    metadata: [6, struct],
  });
  const ArtifactUpdate = message({
    taskId: [1, string],
    contextId: [2, string],
    artifact: [3, Artifact],
    append: [4, bool],
    lastChunk: [5, bool],
    metadata: [6, struct],
  });
  // `SendMessageResponse` is its first two fields.
  const StreamResponse = message({
    task: [1, Task],
    message: [2, Message],
    statusUpdate: [3, message({ taskId: [1, string], contextId: [2, string], status: [3, Status], ...statusFields })],
    artifactUpdate: [4, ArtifactUpdate],
  });
  return { Task, StreamResponse };
}

const SecurityRequirement = message({ schemes: [1, message({ list: [1, [string]] }), 'map'] });

const OAuthFlows = message({
  clientCredentials: [2, message({ tokenUrl: [1, string], scopes: [3, string, 'map'] })],
});

const SecurityScheme = message({
  httpAuthSecurityScheme: [2, message({ description: [1, string], scheme: [2, string], bearerFormat: [3, string] })],
  oauth2SecurityScheme: [
    3,
    message({ description: [1, string], flows: [2, OAuthFlows], oauth2MetadataUrl: [3, string] }),
  ],
  openIdConnectSecurityScheme: [4, message({ description: [1, string], openIdConnectUrl: [2, string] })],
  mtlsSecurityScheme: [5, message({ description: [1, string] })],
});

const AgentCapabilities = message({
  streaming: [1, bool],
  pushNotifications: [2, bool],
  extensions: [3, [message({ uri: [1, string], description: [2, string], required: [3, bool], params: [4, struct] })]],
  extendedAgentCard: [4, bool],
});

/** A card, around the fields in which the versions differ. They also differ in what they call its requirements. */
export function agentCard(requirements: 'securityRequirements' | 'security', ownFields: Record<string, Field>) {
  const Skill = message({
    id: [1, string],
    name: [2, string],
    description: [3, string],
    tags: [4, [string]],
    examples: [5, [string]],
    inputModes: [6, [string]],
    outputModes: [7, [string]],
    [requirements]: [8, [SecurityRequirement]],
  });
  return message({
    name: [1, string],
    description: [2, string],
    provider: [4, message({ url: [1, string], organization: [2, string] })],
    version: [5, string],
    documentationUrl: [6, string],
    capabilities: [7, AgentCapabilities],
    securitySchemes: [8, SecurityScheme, 'map'],
    [requirements]: [9, [SecurityRequirement]],
    defaultInputModes: [10, [string]],
    defaultOutputModes: [11, [string]],
    skills: [12, [Skill]],
    ...ownFields,
  });
}
