import type { Caller } from '#auth';
import type { RequestMemory } from '#capacity';

/** What a binding knows of a request besides its parameters. */
export interface RequestContext {
  /** The name of the hosted agent that is addressed. */
  agent: string;
  caller: Caller;
  /** For metrics and the audit log: `jsonrpc`, `rest`, `grpc`, `api` or `mcp`. */
  binding: string;
  /** Reads a request header, or gRPC metadata, by its lower-case name. */
  header(name: string): string | undefined;
  /** Calls back when the client has gone, or at once if it already has. */
  onHangUp?(listener: () => void): void;
  /** What the request takes of the memory budget. The logs that it loads are charged to it. */
  memory?: RequestMemory;
  /** The agent's extensions that the request activates. */
  extensions?: readonly string[];
}

/** How many agents a request has passed through. */
export const HOPS_HEADER = 'rookery-hops';
/** The milliseconds left until the caller gives up. A span of time, so that clocks need not agree. */
export const TIMEOUT_HEADER = 'rookery-timeout-ms';
/** The semver range of the agent's versions that may run the task. */
export const VERSION_HEADER = 'rookery-version-range';
/** The id of the task at the top of the caller's tree, until whose end the new task is retained. */
export const ROOT_HEADER = 'rookery-root';
