import type { Part } from './runs.js';

// The orchestrator's request schemas are checked against these types.

export interface StartRequest {
  /** Each has `raw`, in base64, or a `url`. */
  files?: Pick<Part, 'raw' | 'url' | 'filename' | 'mediaType'>[];
  /** The conversation that this belongs to. */
  contextId?: string | null;
  /** False returns at once, while the run is `working`. */
  wait?: boolean;
}

export interface AskRequest extends StartRequest {
  text?: string;
  data?: unknown;
  /** Passed on to the agent. */
  metadata?: Record<string, unknown>;
  /** The run whose question this answers. */
  taskId?: string | null;
  /** Skips routing: `skill`, `agent/skill` or a workflow. */
  skill?: string;
  /** Routes among this agent's skills only. */
  agent?: string;
}

export interface WorkflowRunRequest extends StartRequest {
  input?: unknown;
}
