import { Metadata, type ServerUnaryCall, type ServerWritableStream } from '@grpc/grpc-js';
import { Catch, Controller, type RpcExceptionFilter, UseFilters } from '@nestjs/common';
import { GrpcMethodStreamingType, MessagePattern, Transport } from '@nestjs/microservices';
import { EMPTY, type Observable, throwError } from 'rxjs';
import { callerOf, RequireScopes } from '#auth';
import { LARGE_WORK_BYTES, memoryBudgetOf, RequestMemory, turnForLargeWork } from '#capacity';
import { Settings } from '#config';
import { A2aError, ObjectBudget, unavailable } from '#protocol';
import { Metrics } from '#telemetry';
import { pump } from '../event-stream.js';
import { EXTENSIONS_HEADERS, negotiateVersion, VERSION_HEADER, versionMismatch } from '../negotiation.js';
import { type A2aContext, Operations } from '../operations.js';
import { Refusal } from '../refusal.js';
import { DecodeMeter } from './decode-meter.js';
import { releaseMessage } from './message-memory.js';
import { type GrpcRequest, RPCS } from './server.js';
import { statusOf } from './status.js';

type GrpcCall = ServerUnaryCall<GrpcRequest, unknown> & ServerWritableStream<GrpcRequest, unknown>;

const PATTERNS = RPCS.map(({ service, name }) => ({
  service: service.name,
  rpc: name,
  streaming: GrpcMethodStreamingType.NO_STREAMING,
}));

/** grpc-js says `cancelled` of every call whose stream has closed, also after a whole answer. */
function onCallClosed(client: GrpcCall, listener: () => void): void {
  if (client.cancelled) listener();
  else client.once('cancelled', listener);
}

@Catch()
class GrpcRefusalFilter implements RpcExceptionFilter {
  constructor(private readonly metrics: Metrics) {}

  catch(error: unknown): Observable<never> {
    return throwError(() => statusOf(Refusal.of(error).counted(this.metrics, 'grpc')));
  }
}

/** The gRPC binding of every hosted agent, in both versions. The guard is here because global ones skip gRPC. */
@Controller()
@RequireScopes('a2a')
@UseFilters(GrpcRefusalFilter)
export class GrpcController {
  constructor(
    private readonly operations: Operations,
    private readonly settings: Settings,
  ) {}

  @MessagePattern(PATTERNS, Transport.GRPC)
  async serve(request: GrpcRequest, metadata: Metadata, client: GrpcCall): Promise<unknown> {
    releaseMessage(metadata);
    const memory = new RequestMemory(memoryBudgetOf(this.settings), callerOf(metadata));
    try {
      const { rpc, tenant } = request;
      const { name, version } = rpc.service;
      const header = (key: string) => metadata.get(key)[0]?.toString();
      // The service's package names its version, so here the header may be left out.
      if (negotiateVersion(header(VERSION_HEADER) || version) !== version) {
        throw new A2aError('VersionNotSupported', versionMismatch(name, version));
      }

      memory.reading(request.bytes.length);
      const isLarge = request.bytes.length >= LARGE_WORK_BYTES;
      if (isLarge) await turnForLargeWork();
      const params = this.decode(request, memory);
      if (isLarge) await turnForLargeWork();
      const agent = this.operations.agentNamed(tenant).name;
      const onHangUp = (close: () => void) => onCallClosed(client, close);
      const context: A2aContext = {
        agent,
        caller: callerOf(metadata),
        binding: 'grpc',
        version,
        header,
        onHangUp,
        memory,
      };
      const outcome = await this.operations.invoke(rpc.method, context, params);
      if (context.extensions)
        client.sendMetadata(
          Metadata.fromHttp2Headers({ [EXTENSIONS_HEADERS[version]]: context.extensions.join(', ') }),
        );
      if (memory.isLarge) await turnForLargeWork();
      if ('result' in outcome) {
        const answer = rpc.response.encode(outcome.result);
        // grpc-js copies it in another pass.
        if (memory.isLarge) await turnForLargeWork();
        return answer;
      }

      // Written here and not returned as an Observable, which cannot be slowed to the client's pace.
      const end = await pump(
        outcome.events,
        client,
        ({ event }) => rpc.response.encode(event),
        this.settings.STREAM_STALL_TIMEOUT,
      );
      if (end === 'stalled') throw unavailable('The stream was not being read; subscribe again');
      return EMPTY;
    } finally {
      onCallClosed(client, memory.release);
    }
  }

  private decode({ rpc, bytes }: GrpcRequest, memory: RequestMemory): unknown {
    const { MAX_JSON_DEPTH, MAX_JSON_OBJECTS } = this.settings;
    try {
      return rpc.request.decode(bytes, MAX_JSON_DEPTH, new DecodeMeter(new ObjectBudget(MAX_JSON_OBJECTS), memory));
    } catch (error) {
      if (error instanceof A2aError) throw error;
      throw new Refusal('ParseError', `The request is not a valid message for ${rpc.name}`);
    }
  }
}
