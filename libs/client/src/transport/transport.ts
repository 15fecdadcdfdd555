import type { Reservation } from '#capacity';
import type {
  GetTaskRequest,
  ListTasksRequest,
  ListTasksResponse,
  SendMessageRequest,
  SendMessageResponse,
  StreamResponse,
  Task,
} from '#protocol';

export interface Operations {
  SendMessage: { request: SendMessageRequest; response: SendMessageResponse };
  GetTask: { request: GetTaskRequest; response: Task };
  CancelTask: { request: { id: string }; response: Task };
  ListTasks: { request: ListTasksRequest; response: ListTasksResponse };
}

export interface StreamingOperations {
  SendStreamingMessage: SendMessageRequest;
  SubscribeToTask: { id: string };
}

export interface CallContext {
  headers: () => Promise<Record<string, string>>;
  signal: AbortSignal;
  /** As in a `Delegation`. */
  memory?: Reservation;
}

/** A2A 1.0's operations in their JSON form, over one binding and version of the protocol. They fail with `PeerError`. */
export interface Transport {
  call<Name extends keyof Operations>(
    operation: Name,
    request: Operations[Name]['request'],
    context: CallContext,
  ): Promise<Operations[Name]['response']>;

  stream<Name extends keyof StreamingOperations>(
    operation: Name,
    request: StreamingOperations[Name],
    context: CallContext,
  ): AsyncIterable<StreamResponse>;
}
