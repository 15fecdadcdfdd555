import { ServerCredentials } from '@grpc/grpc-js';
import type { INestApplication } from '@nestjs/common';
import { type GrpcOptions, Transport } from '@nestjs/microservices';
import { Authenticator, serverTls } from '#auth';
import { joinHostPort, Settings } from '#config';
import { AgentAddresses } from '../../cards/agent-addresses.js';
import { streams } from '../methods.js';
import { chargeMessages } from './message-memory.js';
import { GRPC_SERVICE } from './service-v03.js';
import { A2A_SERVICE } from './service-v1.js';

const SERVICES = [A2A_SERVICE, GRPC_SERVICE];

export const RPCS = SERVICES.flatMap((service) =>
  Object.entries(service.rpcs).map(([name, [method, request, response]]) => ({
    service,
    name,
    method,
    request,
    response,
  })),
);

type Rpc = (typeof RPCS)[number];

export interface GrpcRequest {
  rpc: Rpc;
  /** Names the agent. The guard reads it too. */
  tenant?: string;
  /** Decoding is left until the caller is known. */
  bytes: Buffer;
}

/**
 * Serves the app's agents over gRPC, on the port after `PORT`, from `startAllMicroservices()` on.
 * An app from `defineApp` does this itself.
 *
 * @example
 * ```ts
 * const app = await NestFactory.create(AppModule);
 * connectGrpc(app);
 * await app.init();
 * await app.startAllMicroservices();
 * ```
 */
export function connectGrpc(app: INestApplication): void {
  const settings = app.get(Settings);
  const { HOST, PORT } = settings;
  const tls = serverTls(settings);
  app.connectMicroservice<GrpcOptions>({
    transport: Transport.GRPC,
    options: {
      url: joinHostPort(HOST, PORT + 1),
      package: SERVICES.map(({ name }) => name.slice(0, name.lastIndexOf('.'))),
      packageDefinition: Object.fromEntries(
        SERVICES.map((service) => {
          const rpcs = RPCS.filter((rpc) => rpc.service === service);
          return [service.name, Object.fromEntries(rpcs.map((rpc) => [rpc.name, definitionOf(rpc)]))];
        }),
      ),
      credentials:
        tls &&
        ServerCredentials.createSsl(tls.ca ?? null, [{ private_key: tls.key, cert_chain: tls.cert }], tls.requestCert),
      maxReceiveMessageLength: settings.MAX_REQUEST_BYTES,
      maxSendMessageLength: -1,
      channelOptions: { interceptors: [chargeMessages(settings, app.get(Authenticator))] },
      keepalive: { keepaliveTimeMs: settings.STREAM_KEEP_ALIVE },
    },
  });
  app.get(AgentAddresses).servesGrpc = true;
}

function definitionOf(rpc: Rpc) {
  const tenantOnly = rpc.request.pick('tenant');
  return {
    path: `/${rpc.service.name}/${rpc.name}`,
    requestStream: false,
    responseStream: streams(rpc.method),
    responseSerialize: (encoded: Buffer) => encoded,
    requestDeserialize(bytes: Buffer): GrpcRequest {
      try {
        return { rpc, bytes, ...(tenantOnly.decode(bytes, 0) as object) };
      } catch {
        // grpc-js would answer INTERNAL. The controller meets the same fault, and names it.
        return { rpc, bytes };
      }
    },
  };
}
