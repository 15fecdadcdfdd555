import type { Metadata } from '#protocol';
import { method, type Method } from '../methods.js';

/** A path of the HTTP+JSON binding, below the agent's URL. */
export class Route {
  private readonly pattern: RegExp;

  /** Each `{field}` in `path` is a field of the method's parameters. */
  constructor(
    readonly verb: 'GET' | 'POST' | 'DELETE',
    readonly path: string,
    readonly method: Method,
  ) {
    // A colon in a task id starts a custom verb. A webhook's id is its caller's choice, and may hold anything.
    const source = path.replace(/(?<=Configs\/)\{(\w+)\}/, '(?<$1>.+?)').replace(/\{(\w+)\}/g, '(?<$1>[^/:]+)');
    this.pattern = new RegExp(`^${source}/?$`, 's');
  }

  match(verb: string, path: string): Metadata | undefined {
    const match = verb === this.verb ? this.pattern.exec(path) : null;
    return match ? { ...match.groups } : undefined;
  }
}

const WEBHOOKS = 'tasks/{taskId}/pushNotificationConfigs';

export const ROUTES = [
  new Route('POST', 'message:send', method('SendMessage')),
  new Route('POST', 'message:stream', method('SendStreamingMessage')),
  new Route('GET', 'tasks', method('ListTasks')),
  new Route('GET', 'tasks/{id}', method('GetTask')),
  new Route('POST', 'tasks/{id}:cancel', method('CancelTask')),
  // The specification's text says POST, and its protobuf says GET.
  new Route('POST', 'tasks/{id}:subscribe', method('SubscribeToTask')),
  new Route('GET', 'tasks/{id}:subscribe', method('SubscribeToTask')),
  new Route('POST', WEBHOOKS, method('CreateTaskPushNotificationConfig')),
  new Route('GET', WEBHOOKS, method('ListTaskPushNotificationConfigs')),
  new Route('GET', `${WEBHOOKS}/{id}`, method('GetTaskPushNotificationConfig')),
  new Route('DELETE', `${WEBHOOKS}/{id}`, method('DeleteTaskPushNotificationConfig')),
  new Route('GET', 'extendedAgentCard', method('GetExtendedAgentCard')),
];
