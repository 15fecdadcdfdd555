import { z } from 'zod';
import { handedOn, parseParams, protoMessage, type PushConfig } from '#protocol';
import { writeCard } from '../../v03/card.js';
import { isFinal, messageSchema, writeEvent, writeTask } from '../../v03/model.js';
import { perLimit } from '../../v03/per-limit.js';
import { webhookSchema, writeWebhook } from '../../v03/webhook.js';
import { method, type Method } from '../methods.js';

const readSend = perLimit((maxParts) =>
  protoMessage({
    message: messageSchema(maxParts),
    configuration: protoMessage({
      acceptedOutputModes: handedOn,
      historyLength: handedOn,
      blocking: z.boolean().optional(),
      pushNotificationConfig: webhookSchema.optional(),
    })
      .transform(({ blocking, pushNotificationConfig, ...same }) => ({
        ...same,
        returnImmediately: blocking === false,
        taskPushNotificationConfig: pushNotificationConfig,
      }))
      .optional(),
    metadata: handedOn,
  }),
);

const newWebhook = protoMessage({ taskId: handedOn, pushNotificationConfig: webhookSchema });
const webhookName = protoMessage({ id: z.string(), pushNotificationConfigId: handedOn });

function readNewWebhook(params: unknown) {
  const { taskId, pushNotificationConfig } = parseParams(newWebhook, params);
  return { ...pushNotificationConfig, taskId };
}

function readWebhookName(params: unknown) {
  const { id, pushNotificationConfigId } = parseParams(webhookName, params);
  return { taskId: id, id: pushNotificationConfigId };
}

function writeConfig(config: PushConfig) {
  return { taskId: config.taskId, pushNotificationConfig: writeWebhook(config) };
}

const events = { response: writeEvent, endsWith: isFinal };

export const JSON_RPC_METHODS = new Map<string, Method>(
  Object.entries({
    'message/send': method('SendMessage', { request: readSend, response: writeEvent }),
    'message/stream': method('SendStreamingMessage', { request: readSend, ...events }),
    'tasks/get': method('GetTask', { response: writeTask }),
    'tasks/cancel': method('CancelTask', { response: writeTask }),
    'tasks/resubscribe': method('SubscribeToTask', events),
    'tasks/pushNotificationConfig/set': method('CreateTaskPushNotificationConfig', {
      request: readNewWebhook,
      response: writeConfig,
    }),
    'tasks/pushNotificationConfig/get': method('GetTaskPushNotificationConfig', {
      request: readWebhookName,
      response: writeConfig,
    }),
    'tasks/pushNotificationConfig/list': method('ListTaskPushNotificationConfigs', {
      request: readWebhookName,
      response: ({ configs }) => configs.map(writeConfig),
    }),
    'tasks/pushNotificationConfig/delete': method('DeleteTaskPushNotificationConfig', {
      request: readWebhookName,
      response: () => null,
    }),
    'agent/getAuthenticatedExtendedCard': method('GetExtendedAgentCard', { response: writeCard }),
  }),
);
