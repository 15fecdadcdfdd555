import { TASK_STATES } from '#protocol';
import { protoState } from '../../v03/proto-model.js';
import { PROTO_METHODS as rpc } from '../proto-methods-v03.js';
import { bool, bytes, empty, enumeration, int32, message, string, struct } from './codec.js';
import type { GrpcService } from './service.js';
import * as shared from './shared-messages.js';

/** The field numbers of A2A 0.3's `a2a.proto`, with a file's name and a part's metadata, which came just after it. */

const FilePart = message({
  fileWithUri: [1, string],
  fileWithBytes: [2, bytes],
  mimeType: [3, string],
  name: [4, string],
});

const Part = message({
  text: [1, string],
  file: [2, FilePart],
  data: [3, message({ data: [1, struct] })],
  metadata: [4, struct],
});

const Message = message({ ...shared.MESSAGE_FIELDS, content: [5, [Part]] });

const Artifact = message({
  artifactId: [1, string],
  name: [3, string],
  description: [4, string],
  parts: [5, [Part]],
  metadata: [6, struct],
  extensions: [7, [string]],
});

const TaskState = enumeration(TASK_STATES.map(protoState));
const { Task, StreamResponse } = shared.taskMessages(TaskState, Message, Artifact, {
  final: [4, bool],
  metadata: [5, struct],
});

const Webhook = message({
  id: [1, string],
  url: [2, string],
  token: [3, string],
  authentication: [4, message({ schemes: [1, [string]], credentials: [2, string] })],
});

const PushConfig = message({ name: [1, string], pushNotificationConfig: [2, Webhook] });

const Configuration = message({
  acceptedOutputModes: [1, [string]],
  pushNotification: [2, Webhook],
  historyLength: [3, int32],
  blocking: [4, bool],
});

const SendRequest = message({ message: [1, Message], configuration: [2, Configuration], metadata: [3, struct] });

const Name = message({ name: [1, string] });

const AgentCard = shared.agentCard('security', {
  url: [3, string],
  supportsAuthenticatedExtendedCard: [13, bool],
  preferredTransport: [14, string],
  additionalInterfaces: [15, [message({ url: [1, string], transport: [2, string] })]],
  protocolVersion: [16, string],
});

export const GRPC_SERVICE: GrpcService = {
  name: 'a2a.v1.A2AService',
  version: '0.3',
  rpcs: {
    SendMessage: [rpc.SendMessage, SendRequest, StreamResponse],
    SendStreamingMessage: [rpc.SendStreamingMessage, SendRequest, StreamResponse],
    GetTask: [rpc.GetTask, message({ name: [1, string], historyLength: [2, int32] }), Task],
    CancelTask: [rpc.CancelTask, Name, Task],
    TaskSubscription: [rpc.TaskSubscription, Name, StreamResponse],
    CreateTaskPushNotificationConfig: [
      rpc.CreateTaskPushNotificationConfig,
      message({ parent: [1, string], configId: [2, string], config: [3, PushConfig] }),
      PushConfig,
    ],
    GetTaskPushNotificationConfig: [rpc.GetTaskPushNotificationConfig, Name, PushConfig],
    ListTaskPushNotificationConfig: [
      rpc.ListTaskPushNotificationConfig,
      message({ parent: [1, string], pageSize: [2, int32], pageToken: [3, string] }),
      message({ configs: [1, [PushConfig]], nextPageToken: [2, string] }),
    ],
    DeleteTaskPushNotificationConfig: [rpc.DeleteTaskPushNotificationConfig, Name, empty],
    GetAgentCard: [rpc.GetAgentCard, empty, AgentCard],
  },
};
