import type {
  AgentCard,
  ListTasksResponse,
  PushConfig,
  PushConfigPage,
  SendMessageResponse,
  StreamResponse,
  Task,
} from '#protocol';

/** A2A's operations, and what each gives or streams. */
export interface Results {
  SendMessage: SendMessageResponse;
  SendStreamingMessage: StreamResponse;
  GetTask: Task;
  ListTasks: ListTasksResponse;
  CancelTask: Task;
  SubscribeToTask: StreamResponse;
  CreateTaskPushNotificationConfig: PushConfig;
  GetTaskPushNotificationConfig: PushConfig;
  ListTaskPushNotificationConfigs: PushConfigPage;
  DeleteTaskPushNotificationConfig: Record<string, never>;
  GetExtendedAgentCard: AgentCard;
}

export type Operation = keyof Results;

/** An operation as one version and binding words it. In 1.0 there is nothing to translate. */
export interface Method<Name extends Operation = Operation> {
  operation: Name;
  /** Gives the 1.0 parameters, which are then validated like any others. */
  request?(params: unknown, limits: { MAX_PARTS: number }): unknown;
  response?(result: Results[Name]): unknown;
  /** Whether a stream ends with this event, although the task may go on. */
  endsWith?(event: StreamResponse): boolean;
}

export function method<Name extends Operation>(
  operation: Name,
  translation?: Omit<Method<Name>, 'operation'>,
): Method<Name> {
  return { operation, ...translation };
}

export function streams({ operation }: Method): boolean {
  return operation === 'SendStreamingMessage' || operation === 'SubscribeToTask';
}
