import { TASK_STATES } from '#protocol';
import { method, type Operation } from '../methods.js';
import {
  bool,
  bytes,
  empty,
  enumeration,
  int32,
  message,
  type MessageCodec,
  string,
  struct,
  timestamp,
  value,
} from './codec.js';
import type { GrpcService } from './service.js';
import * as shared from './shared-messages.js';

/** The field numbers of A2A 1.0's `a2a.proto`. */

const TaskState = enumeration(TASK_STATES);

const Part = message({
  text: [1, string],
  raw: [2, bytes],
  url: [3, string],
  data: [4, value],
  metadata: [5, struct],
  filename: [6, string],
  mediaType: [7, string],
});

const Message = message({ ...shared.MESSAGE_FIELDS, parts: [5, [Part]], referenceTaskIds: [8, [string]] });

const Artifact = message({
  artifactId: [1, string],
  name: [2, string],
  description: [3, string],
  parts: [4, [Part]],
  metadata: [5, struct],
  extensions: [6, [string]],
});

const { Task, StreamResponse } = shared.taskMessages(TaskState, Message, Artifact, { metadata: [4, struct] });

const PushConfig = message({
  tenant: [1, string],
  id: [2, string],
  taskId: [3, string],
  url: [4, string],
  token: [5, string],
  authentication: [6, message({ scheme: [1, string], credentials: [2, string] })],
});

const Configuration = message({
  acceptedOutputModes: [1, [string]],
  taskPushNotificationConfig: [2, PushConfig],
  historyLength: [3, int32],
  returnImmediately: [4, bool],
});

const SendRequest = message({
  tenant: [1, string],
  message: [2, Message],
  configuration: [3, Configuration],
  metadata: [4, struct],
});

const ListTasksRequest = message({
  tenant: [1, string],
  contextId: [2, string],
  status: [3, TaskState],
  pageSize: [4, int32],
  pageToken: [5, string],
  historyLength: [6, int32],
  statusTimestampAfter: [7, timestamp],
  includeArtifacts: [8, bool],
});

const ListTasksResponse = message({
  tasks: [1, [Task]],
  nextPageToken: [2, string],
  pageSize: [3, int32],
  totalSize: [4, int32],
});

const TaskName = message({ tenant: [1, string], id: [2, string] });
const PushConfigName = message({ tenant: [1, string], taskId: [2, string], id: [3, string] });

const AgentInterface = message({
  url: [1, string],
  protocolBinding: [2, string],
  tenant: [3, string],
  protocolVersion: [4, string],
});

const AgentCard = shared.agentCard('securityRequirements', {
  supportedInterfaces: [3, [AgentInterface]],
  signatures: [13, [message({ protected: [1, string], signature: [2, string], header: [3, struct] })]],
});

const MESSAGES: Record<Operation, [request: MessageCodec, response: MessageCodec]> = {
  SendMessage: [SendRequest, StreamResponse],
  SendStreamingMessage: [SendRequest, StreamResponse],
  GetTask: [message({ tenant: [1, string], id: [2, string], historyLength: [3, int32] }), Task],
  ListTasks: [ListTasksRequest, ListTasksResponse],
  CancelTask: [TaskName, Task],
  SubscribeToTask: [TaskName, StreamResponse],
  CreateTaskPushNotificationConfig: [PushConfig, PushConfig],
  GetTaskPushNotificationConfig: [PushConfigName, PushConfig],
  ListTaskPushNotificationConfigs: [
    message({ taskId: [1, string], pageSize: [2, int32], pageToken: [3, string], tenant: [4, string] }),
    message({ configs: [1, [PushConfig]], nextPageToken: [2, string] }),
  ],
  DeleteTaskPushNotificationConfig: [PushConfigName, empty],
  GetExtendedAgentCard: [message({ tenant: [1, string] }), AgentCard],
};

export const A2A_SERVICE: GrpcService = {
  name: 'lf.a2a.v1.A2AService',
  version: '1.0',
  rpcs: Object.fromEntries(
    Object.entries(MESSAGES).map(([name, messages]) => [name, [method(name as Operation), ...messages]]),
  ),
};
