import type { Metadata } from '#protocol';
import type { Method } from '../methods.js';
import { PROTO_METHODS as rpc } from '../proto-methods-v03.js';
import { Route } from './routes.js';

type Params = Metadata & { taskId: string; configId?: string };

/** Gives a method the resource name that gRPC would have sent. */
function byName(method: Method, field: 'name' | 'parent'): Method {
  return {
    ...method,
    request(params: Params, limits) {
      const webhook = params.configId ? `/pushNotificationConfigs/${params.configId}` : '';
      // The body of a new webhook is its `config`, though some clients send the whole request.
      return method.request?.({ config: params, ...params, [field]: `tasks/${params.taskId}${webhook}` }, limits);
    },
  };
}

const TASK = 'v1/tasks/{taskId}';
const WEBHOOKS = `${TASK}/pushNotificationConfigs`;

export const REST_ROUTES = [
  new Route('POST', 'v1/message:send', rpc.SendMessage),
  new Route('POST', 'v1/message:stream', rpc.SendStreamingMessage),
  new Route('GET', TASK, byName(rpc.GetTask, 'name')),
  new Route('POST', `${TASK}:cancel`, byName(rpc.CancelTask, 'name')),
  new Route('GET', `${TASK}:subscribe`, byName(rpc.TaskSubscription, 'name')),
  new Route('POST', `${TASK}:subscribe`, byName(rpc.TaskSubscription, 'name')),
  new Route('POST', WEBHOOKS, byName(rpc.CreateTaskPushNotificationConfig, 'parent')),
  new Route('GET', WEBHOOKS, byName(rpc.ListTaskPushNotificationConfig, 'parent')),
  new Route('GET', `${WEBHOOKS}/{configId}`, byName(rpc.GetTaskPushNotificationConfig, 'name')),
  new Route('DELETE', `${WEBHOOKS}/{configId}`, byName(rpc.DeleteTaskPushNotificationConfig, 'name')),
  new Route('GET', 'v1/card', rpc.GetAgentCard),
];
