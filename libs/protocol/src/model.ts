/**
 * The A2A 1.0 data model in its JSON form. Rookery stores and passes this form, so the JSON bindings convert nothing.
 */

export type Metadata = Record<string, unknown>;

/** Holds exactly one of `text`, `raw`, `url` and `data`. */
export interface Part {
  text?: string;
  /** Bytes, in base64. */
  raw?: string;
  url?: string;
  data?: unknown;
  filename?: string;
  mediaType?: string;
  metadata?: Metadata;
}

export interface Message {
  messageId: string;
  role: 'ROLE_USER' | 'ROLE_AGENT';
  parts: Part[];
  contextId?: string;
  taskId?: string;
  metadata?: Metadata;
  extensions?: string[];
  referenceTaskIds?: string[];
}

export interface Artifact {
  artifactId: string;
  parts: Part[];
  name?: string;
  description?: string;
  metadata?: Metadata;
  extensions?: string[];
}

export type WireState = `TASK_STATE_${
  'SUBMITTED' | 'WORKING' | 'INPUT_REQUIRED' | 'AUTH_REQUIRED' | 'COMPLETED' | 'FAILED' | 'CANCELED' | 'REJECTED'}`;

export interface TaskStatus {
  state: WireState;
  message?: Message;
  timestamp?: string;
}

export interface Task {
  id: string;
  contextId: string;
  status: TaskStatus;
  artifacts?: Artifact[];
  history?: Message[];
  metadata?: Metadata;
}

export interface TaskStatusUpdateEvent {
  taskId: string;
  contextId: string;
  status: TaskStatus;
  metadata?: Metadata;
}

export interface TaskArtifactUpdateEvent {
  taskId: string;
  contextId: string;
  artifact: Artifact;
  append?: boolean;
  lastChunk?: boolean;
  metadata?: Metadata;
}

export type SendMessageResponse = { task: Task } | { message: Message };

export type StreamResponse =
  SendMessageResponse | { statusUpdate: TaskStatusUpdateEvent } | { artifactUpdate: TaskArtifactUpdateEvent };

export interface TaskPushNotificationConfig {
  id?: string;
  taskId?: string;
  url: string;
  token?: string;
  authentication?: { scheme: string; credentials?: string };
}

/** A webhook as its owner reads it back. Its token and credentials are never among that. */
export interface PushConfig {
  id: string;
  taskId: string;
  url: string;
  authentication?: { scheme: string };
}

export interface PushConfigPage {
  configs: PushConfig[];
  nextPageToken: string;
}

export interface SendMessageRequest {
  message: Message;
  configuration?: {
    acceptedOutputModes?: string[];
    taskPushNotificationConfig?: TaskPushNotificationConfig;
    historyLength?: number;
    returnImmediately?: boolean;
  };
  metadata?: Metadata;
}

export interface ListTasksResponse {
  tasks: Task[];
  nextPageToken: string;
  pageSize: number;
  totalSize: number;
}
