/** What the console reads of the REST API's answers. A test checks these against the orchestrator's own types. */

export const TASK_STATES = [
  'submitted',
  'working',
  'input-required',
  'auth-required',
  'completed',
  'failed',
  'canceled',
  'rejected',
] as const;
export type TaskState = (typeof TASK_STATES)[number];

export const isWaiting = (state?: string) => state === 'input-required' || state === 'auth-required';
export const isOpen = (state?: string) => state === 'submitted' || state === 'working' || isWaiting(state);

export interface Page<Item> {
  items: Item[];
  nextCursor: string | null;
}

export interface Part {
  text?: string;
  data?: unknown;
  raw?: string;
  url?: string;
  filename?: string;
  mediaType?: string;
}

export interface Artifact {
  artifactId: string;
  name?: string;
  parts: Part[];
}

export interface Choice {
  agent: string;
  skill: string;
  confidence: number;
  method: string;
  reason: string;
}

export interface Routing {
  selected: readonly Choice[];
  candidates: readonly Choice[];
  declined: readonly Choice[];
  notes: readonly string[];
}

export interface Failure {
  code: string;
  message: string;
}

export interface Attempt {
  agent: string;
  skill: string;
  version: string;
  taskId?: string;
  startedAt: string;
  endedAt?: string;
  failure?: Failure;
  fallback?: boolean;
}

export interface Step {
  id: string;
  agent?: string;
  skill?: string;
  state: TaskState | 'pending' | 'skipped';
  needs?: readonly string[];
  within?: string[];
  attemptLog: Attempt[];
  startedAt?: string;
  endedAt?: string;
  text?: string;
  data?: unknown;
  files?: Part[];
  error?: Failure;
}

export interface Run {
  taskId: string;
  contextId: string;
  traceId: string;
  state: TaskState;
  answer: string;
  question?: Part[];
  steps: Step[];
  routing?: Routing;
  workflow?: { name: string; version: number };
  output?: unknown;
  suggestions?: { example?: string }[];
  error?: Failure;
  retryOf?: string;
  createdAt: string;
  updatedAt: string;
}

export type RunEvent =
  | { type: 'routing'; routing: Routing }
  | { type: 'step'; step: Step }
  | { type: 'artifact'; artifact: Artifact; append: boolean }
  | { type: 'status'; state: TaskState; text: string }
  | { type: 'run'; run: Run };

export interface TaskSummary {
  id: string;
  agent: string;
  skill: string;
  state: TaskState;
  owner: string;
  actor?: string;
  traceId: string;
  createdAt: string;
  updatedAt: string;
}

export interface TaskDetail extends TaskSummary {
  calls: Step[];
  history?: { messageId: string; role: string; parts: Part[] }[];
  artifacts?: Artifact[];
  run?: Run;
}

export interface Agent {
  name: string;
  description: string;
  version: string;
  cardUrl: string;
  health: 'healthy' | 'degraded' | 'down';
  enabled: boolean;
  app: string | null;
  fallbackFor: string | null;
  skills: {
    id: string;
    description: string;
    examples: string[];
    effects: string;
    scopes: string[];
    inputSchema?: unknown;
    outputSchema?: unknown;
  }[];
  instances: {
    url: string;
    cardUrl: string;
    version: string;
    health: 'healthy' | 'down';
    problem: string | null;
    binding: string;
    protocol: string;
    checkedAt: string;
  }[];
}

export interface WorkflowSummary {
  name: string;
  version: number;
  description: string;
  savedBy?: string;
}

export interface WorkflowInput {
  name: string;
  type?: string;
  description?: string;
  default?: unknown;
}

export interface Workflow extends WorkflowSummary {
  inputs: WorkflowInput[];
  steps: { id: string; skill: string; needs: string[] }[];
  definition?: unknown;
}

export interface AuditEntry {
  id: string;
  at: string;
  action: string;
  subject: string;
  actors: string[];
  agent: string | null;
  taskId: string | null;
  detail?: unknown;
}
