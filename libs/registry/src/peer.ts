import type { Effects } from '#agent';
import type { Caller } from '#auth';
import type { Reservation } from '#capacity';
import type { ListTasksRequest, ListTasksResponse, Message, StreamResponse, Task, TaskStatus } from '#protocol';

/** One skill of one version of a registered agent: the target of a call. */
export interface Peer {
  agent: string;
  version: string;
  skill: string;
  effects: Effects;
  /** Whether it gives the same task for a repeated `messageId`. */
  deduplicates: boolean;
  /** An enrolled app of this network, as opposed to a foreign agent. */
  enrolled: boolean;
  timeoutMs?: number;
  /** The one tenant that it belongs to, unless it is shared. */
  tenant?: string;
  /** The versions that the caller would take. Unset, any. */
  range?: string;
  /** Never empty: an agent whose replicas have all left keeps its last address. */
  instances: PeerInstance[];
}

export interface PeerInstance {
  /** The agent's endpoint. */
  url: string;
  /** As the registry last saw it. A call prefers healthy instances, and tries the others when none is left. */
  healthy: boolean;
  access?: ForeignAccess;
}

/** How to speak to an instance of a foreign agent. */
export interface ForeignAccess {
  binding: 'JSONRPC' | 'HTTP+JSON' | 'GRPC';
  protocol: '1.0' | '0.3';
  /** What it really speaks. Unset until that is known. */
  dialect?: 'a2a' | 'python-a2a';
  streaming: boolean;
  /** The routing key that its card asks for in every request. */
  tenant?: string;
  /** Whether no operator vouched for its address, which must then pass the address guard. */
  guarded: boolean;
  /** Encrypted, together with the origins that may receive them. */
  credentials?: string;
}

/** What a delegated request carries besides its message. */
export interface Delegation {
  /** The calling agent. */
  from: string;
  caller: Caller;
  /** Trace, deadline and hops. */
  headers: Record<string, string>;
  signal: AbortSignal;
  /** Is charged for the replies, and is the caller's to release. Without it, each is charged only while it is read. */
  memory?: Reservation;
}

/** One instance of a peer, whatever its binding and protocol version. Every method fails with a `PeerError`. */
export interface PeerSession {
  /**
   * Sends a message, and yields the task or message as soon as the peer has one, then its updates. A peer that
   * cannot stream yields only the first, and the caller polls.
   * @param asked The status whose question the message answers.
   */
  send(message: Message, asked?: TaskStatus): AsyncIterable<StreamResponse>;
  /** Yields the task as it stands, then its updates. For a finished task, or with no streaming, only the task. */
  watch(taskId: string): AsyncIterable<StreamResponse>;
  /** Succeeds too when the task has already ended. */
  cancel(taskId: string): Promise<Task | undefined>;
  list(request: ListTasksRequest): Promise<ListTasksResponse>;
}

/**
 * - `unreachable`: no connection was made, so the peer surely has not seen the request.
 * - `busy`: it answered 429 or its like, and surely did not start.
 * - `refused`: it answered that the request is wrong or not allowed. Sending it again cannot help.
 * - `broken`: anything else, such as a reset, a 5xx or nonsense. The peer may have started.
 */
export type PeerErrorKind = 'unreachable' | 'busy' | 'refused' | 'broken';

export class PeerError extends Error {
  constructor(
    readonly kind: PeerErrorKind,
    message: string,
    readonly retryAfterMs?: number,
  ) {
    super(message);
  }
}

/** The calling task could never hold the answer. That is no fault of the peer's, and another try would only repeat it. */
export class AnswerTooLarge extends PeerError {
  constructor() {
    super('broken', 'The call or its answer takes more memory than the MEMORY_LIMIT of this replica allows');
  }
}
