import type { status } from '@grpc/grpc-js';
import { HttpException, Logger } from '@nestjs/common';
import { isUnavailable } from '#persistence';
import { A2aError } from '#protocol';
import type { Metrics } from '#telemetry';

interface Codes {
  jsonRpc: number;
  http: number;
  grpc: keyof typeof status;
  /** The REST API's status, where it is not the one that the specification gives A2A over HTTP. */
  api?: number;
  /** The specification's name for one of its own errors. */
  reason?: string;
  /** Proxies and clients act on this status, so JSON-RPC uses it too, in place of 200. */
  transport?: true;
}

const precondition = { http: 400, grpc: 'FAILED_PRECONDITION' } as const;
const invalid = { http: 400, grpc: 'INVALID_ARGUMENT' } as const;

/** Every error's code in each binding and in the REST API. The first nine rows are section 5.4 of the specification. */
const CODES = {
  TaskNotFound: { jsonRpc: -32001, http: 404, grpc: 'NOT_FOUND', reason: 'TASK_NOT_FOUND' },
  TaskNotCancelable: { jsonRpc: -32002, ...precondition, api: 409, reason: 'TASK_NOT_CANCELABLE' },
  PushNotificationNotSupported: { jsonRpc: -32003, ...precondition, reason: 'PUSH_NOTIFICATION_NOT_SUPPORTED' },
  UnsupportedOperation: { jsonRpc: -32004, ...precondition, api: 409, reason: 'UNSUPPORTED_OPERATION' },
  ContentTypeNotSupported: { jsonRpc: -32005, ...invalid, api: 415, reason: 'CONTENT_TYPE_NOT_SUPPORTED' },
  InvalidAgentResponse: { jsonRpc: -32006, http: 500, api: 502, grpc: 'INTERNAL', reason: 'INVALID_AGENT_RESPONSE' },
  ExtendedAgentCardNotConfigured: { jsonRpc: -32007, ...precondition, reason: 'EXTENDED_AGENT_CARD_NOT_CONFIGURED' },
  ExtensionSupportRequired: { jsonRpc: -32008, ...precondition, reason: 'EXTENSION_SUPPORT_REQUIRED' },
  VersionNotSupported: { jsonRpc: -32009, ...precondition, reason: 'VERSION_NOT_SUPPORTED' },
  ParseError: { jsonRpc: -32700, ...invalid },
  InvalidRequest: { jsonRpc: -32600, ...invalid },
  InvalidParams: { jsonRpc: -32602, ...invalid, reason: 'INVALID_PARAMS' },
  MethodNotFound: { jsonRpc: -32601, http: 404, grpc: 'UNIMPLEMENTED' },
  AgentNotFound: { jsonRpc: -32601, http: 404, grpc: 'NOT_FOUND', transport: true },
  NotJson: { jsonRpc: -32005, ...invalid, http: 415, reason: 'CONTENT_TYPE_NOT_SUPPORTED', transport: true },
  TooLarge: { jsonRpc: -32600, http: 413, grpc: 'RESOURCE_EXHAUSTED', transport: true },
  Unauthenticated: { jsonRpc: -32000, http: 401, grpc: 'UNAUTHENTICATED', transport: true },
  PermissionDenied: { jsonRpc: -32000, http: 403, grpc: 'PERMISSION_DENIED', transport: true },
  RateLimited: { jsonRpc: -32000, http: 429, grpc: 'RESOURCE_EXHAUSTED', transport: true },
  // A full queue, too many streams, no memory to spare, or a database that is down or behind.
  Unavailable: { jsonRpc: -32603, http: 503, grpc: 'UNAVAILABLE', transport: true },
  Internal: { jsonRpc: -32603, http: 500, grpc: 'INTERNAL', transport: true },
} satisfies Record<string, Codes>;

type Kind = keyof typeof CODES;

/** What guards throw. */
const KIND_OF_STATUS: Partial<Record<number, Kind>> = {
  400: 'InvalidRequest',
  401: 'Unauthenticated',
  403: 'PermissionDenied',
  404: 'AgentNotFound',
  429: 'RateLimited',
  503: 'Unavailable',
};

const logger = new Logger('A2A');

/** An error as a caller may see it, with its code in each binding. */
export class Refusal extends Error {
  readonly codes: Codes;

  constructor(
    readonly kind: Kind,
    message: string,
    private readonly about: A2aError['details'] = {},
  ) {
    // Nothing reads its stack, and under overload there are thousands a second.
    const { stackTraceLimit } = Error;
    Error.stackTraceLimit = 0;
    super(message);
    Error.stackTraceLimit = stackTraceLimit;
    this.codes = CODES[kind];
  }

  /** An error that is not meant for callers is logged here, and they learn nothing of it. */
  static of(error: unknown): Refusal {
    if (error instanceof Refusal) return error;
    if (error instanceof A2aError) return new Refusal(error.kind, error.message, error.details);
    if (error instanceof HttpException) {
      const kind = KIND_OF_STATUS[error.getStatus()];
      if (kind) return new Refusal(kind, error.message);
    }
    if (isUnavailable(error)) return new Refusal('Unavailable', 'The task store is unavailable; try again shortly');
    logger.error(error);
    return new Refusal('Internal', 'Internal error');
  }

  counted(metrics: Metrics, binding: string): this {
    metrics.refusals.inc({ binding, status: this.codes.http });
    return this;
  }

  /** HTTP headers, or gRPC trailers. */
  get headers(): Record<string, string> {
    if (this.kind === 'Unauthenticated') return { 'www-authenticate': 'Bearer' };
    return this.kind === 'Unavailable' || this.kind === 'RateLimited' ? { 'retry-after': '1' } : {};
  }

  /** Messages of the google.rpc error model, each as the JSON form of an `Any`. */
  get details(): { '@type': string; [field: string]: unknown }[] {
    const { reason } = this.codes;
    const { field } = this.about;
    const info = { '@type': 'type.googleapis.com/google.rpc.ErrorInfo', reason, domain: 'a2a-protocol.org' };
    const violation = {
      '@type': 'type.googleapis.com/google.rpc.BadRequest',
      fieldViolations: [{ field, description: this.message }],
    };
    return [...(reason ? [info] : []), ...(field ? [violation] : [])];
  }
}
