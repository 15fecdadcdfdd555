import { A2aError, isObject, type ProtocolVersion } from '#protocol';
import { versionMismatch } from '../negotiation.js';
import { Refusal } from '../refusal.js';
import { declaredType } from './body.js';
import { type Envelope, headerOf, type HttpRequest } from './messages.js';
import { REST_ROUTES } from './routes-v03.js';
import { ROUTES } from './routes.js';

const A2A_JSON = 'application/a2a+json';
const ROUTES_OF = { '1.0': ROUTES, '0.3': REST_ROUTES };

/** The HTTP+JSON binding's side of one request. */
export class RestEnvelope implements Envelope {
  readonly binding = 'rest';
  readonly mediaType: string;
  private readonly pathVersion: ProtocolVersion;

  constructor(
    private readonly request: HttpRequest,
    private readonly path: string,
  ) {
    // The `v1` in 0.3's paths is the name of its protobuf package.
    this.pathVersion = path.startsWith('v1/') ? '0.3' : '1.0';
    const asked = `${headerOf(request, 'accept')} ${declaredType(request)}`;
    this.mediaType = asked.includes(A2A_JSON) ? A2A_JSON : 'application/json';
  }

  read(body: unknown, negotiate: () => ProtocolVersion) {
    const { method: verb, query } = this.request;
    const version = negotiate();
    for (const route of ROUTES_OF[this.pathVersion]) {
      const fields = route.match(verb, this.path);
      if (!fields) continue;
      if (version !== this.pathVersion) {
        throw new A2aError('VersionNotSupported', versionMismatch(`/${route.path}`, this.pathVersion));
      }
      if (body !== undefined && !isObject(body)) throw new Refusal('InvalidRequest', 'The body must be a JSON object');
      return { version, method: route.method, params: { ...query, ...body, ...fields } };
    }
    throw new Refusal('MethodNotFound', `A2A has no operation ${verb} /${this.path.slice(0, 100)}`);
  }

  result(result: unknown): unknown {
    return result;
  }

  error({ codes, message, details }: Refusal) {
    if (this.pathVersion === '0.3') return { code: codes.jsonRpc, message };
    return { error: { code: codes.http, status: codes.grpc, message, details } };
  }

  status({ codes }: Refusal): number {
    return codes.http;
  }
}
