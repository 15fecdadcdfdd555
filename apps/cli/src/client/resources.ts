// What the CLI reads of the REST API's answers. `/openapi.json` has all of it, and `--json` prints all of it.

export interface Agent {
  name: string;
  description: string;
  version: string;
  cardUrl: string;
  health: 'healthy' | 'degraded' | 'down';
  enabled: boolean;
  skills: { id: string; description: string }[];
  instances: { url: string; version: string; health: string; problem: string | null }[];
}

export interface Step {
  id: string;
  agent?: string;
  skill?: string;
  state: string;
  attempts: number;
  text?: string;
  error?: { message: string };
}

export interface Run {
  taskId: string;
  contextId: string;
  state: 'working' | 'input-required' | 'auth-required' | 'completed' | 'failed' | 'canceled' | 'rejected';
  answer: string;
  steps: Step[];
  output?: unknown;
  error?: { message: string };
}

export interface Part {
  text?: string;
  data?: unknown;
  filename?: string;
  mediaType?: string;
}

export type RunEvent =
  | { type: 'routing' }
  | { type: 'step'; step: Step }
  | { type: 'artifact'; artifact: { artifactId: string; parts: Part[] }; append: boolean; lastChunk: boolean }
  | { type: 'status'; state: Run['state']; text: string }
  | { type: 'run'; run: Run };

export interface Task {
  id: string;
  agent: string;
  skill: string;
  state: string;
  owner: string;
  contextId: string;
  traceId: string;
  createdAt: string;
  calls?: Step[];
  history?: { role: string; parts: Part[] }[];
  artifacts?: { artifactId: string; parts: Part[] }[];
}

export interface Workflow {
  name: string;
  version: number;
  description: string;
  definition: unknown;
  inputs: { name: string; type?: string }[];
}
