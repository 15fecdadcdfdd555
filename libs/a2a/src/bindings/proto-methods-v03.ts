import { z } from 'zod';
import { handedOn, parseParams, protoMessage, type PushConfig } from '#protocol';
import { writeProtoCard } from '../v03/card.js';
import { isFinal } from '../v03/model.js';
import { perLimit } from '../v03/per-limit.js';
import { protoMessageSchema, writeProtoEvent, writeProtoTask } from '../v03/proto-model.js';
import { webhookSchema, writeWebhook } from '../v03/webhook.js';
import { method } from './methods.js';

const readSend = perLimit((maxParts) =>
  z.preprocess(
    // The protobuf field is `request`, and its JSON name is `message`.
    (params: { request?: unknown }) => ({ message: params.request, ...params }),
    protoMessage({
      message: protoMessageSchema(maxParts),
      configuration: protoMessage({
        acceptedOutputModes: handedOn,
        historyLength: handedOn,
        blocking: z.boolean().optional(),
        pushNotification: webhookSchema.optional(),
      })
        .transform(({ acceptedOutputModes, historyLength, blocking, pushNotification }) => ({
          acceptedOutputModes,
          // These fields have no presence: 0 is unlimited, and unset is false.
          historyLength: historyLength === 0 ? undefined : historyLength,
          returnImmediately: !blocking,
          taskPushNotificationConfig: pushNotification,
        }))
        .optional(),
      metadata: handedOn,
    }),
  ),
);

const RESOURCE = /^tasks\/([^/]+)(?:\/pushNotificationConfigs(?:\/(.+))?)?$/s;

const resource = z
  .string()
  .regex(RESOURCE, 'expected a resource name, such as tasks/ID')
  .transform((name) => {
    const [, taskId, id] = RESOURCE.exec(name) ?? [];
    return { taskId, id };
  });

const named = protoMessage({ name: resource, historyLength: handedOn });
const page = protoMessage({ parent: resource, pageSize: handedOn, pageToken: handedOn });
const newWebhook = protoMessage({
  parent: resource,
  configId: handedOn,
  config: protoMessage({ pushNotificationConfig: webhookSchema }),
});

function readTaskName(params: unknown) {
  const { name, historyLength } = parseParams(named, params);
  return { id: name.taskId, historyLength: historyLength === 0 ? undefined : historyLength };
}

function readWebhookName(params: unknown) {
  return parseParams(named, params).name;
}

function readPage(params: unknown) {
  const { parent, ...paging } = parseParams(page, params);
  return { taskId: parent.taskId, ...paging };
}

function readNewWebhook(params: unknown) {
  const { parent, configId, config } = parseParams(newWebhook, params);
  return { id: configId, ...config.pushNotificationConfig, taskId: parent.taskId };
}

function writeConfig(config: PushConfig) {
  return {
    name: `tasks/${config.taskId}/pushNotificationConfigs/${config.id}`,
    pushNotificationConfig: writeWebhook(config),
  };
}

const events = { response: writeProtoEvent, endsWith: isFinal };

/** The methods of 0.3's `A2AService`. */
export const PROTO_METHODS = {
  SendMessage: method('SendMessage', { request: readSend, response: writeProtoEvent }),
  SendStreamingMessage: method('SendStreamingMessage', { request: readSend, ...events }),
  GetTask: method('GetTask', { request: readTaskName, response: writeProtoTask }),
  CancelTask: method('CancelTask', { request: readTaskName, response: writeProtoTask }),
  TaskSubscription: method('SubscribeToTask', { request: readTaskName, ...events }),
  CreateTaskPushNotificationConfig: method('CreateTaskPushNotificationConfig', {
    request: readNewWebhook,
    response: writeConfig,
  }),
  GetTaskPushNotificationConfig: method('GetTaskPushNotificationConfig', {
    request: readWebhookName,
    response: writeConfig,
  }),
  ListTaskPushNotificationConfig: method('ListTaskPushNotificationConfigs', {
    request: readPage,
    response: ({ configs, nextPageToken }) => ({ configs: configs.map(writeConfig), nextPageToken }),
  }),
  DeleteTaskPushNotificationConfig: method('DeleteTaskPushNotificationConfig', { request: readWebhookName }),
  GetAgentCard: method('GetExtendedAgentCard', { response: writeProtoCard }),
};
