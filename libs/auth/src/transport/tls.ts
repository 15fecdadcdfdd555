import { readFileSync } from 'node:fs';
import { rootCertificates } from 'node:tls';
import { type Settings, SettingsError } from '#config';

type TlsFile = 'TLS_CERT_FILE' | 'TLS_KEY_FILE' | 'TLS_CA_FILE';
export type TlsSettings = Pick<Settings, TlsFile | 'TLS_REQUIRE_CLIENT_CERT'>;

export interface ServerTls {
  cert: Buffer;
  key: Buffer;
  ca?: Buffer;
  requestCert: boolean;
  rejectUnauthorized: true;
}

export type ClientTls = Partial<Pick<ServerTls, 'cert' | 'key' | 'ca'>>;

/** For `https.createServer` and gRPC's `ServerCredentials.createSsl`. Undefined when the app serves plain text. */
export function serverTls(settings: TlsSettings): ServerTls | undefined {
  const { TLS_CERT_FILE, TLS_KEY_FILE, TLS_REQUIRE_CLIENT_CERT: requestCert } = settings;
  if (!TLS_CERT_FILE && !TLS_KEY_FILE && !requestCert) return undefined;
  const [cert, key] = [read(settings, 'TLS_CERT_FILE'), read(settings, 'TLS_KEY_FILE')];
  return {
    cert,
    key,
    ca: requestCert ? read(settings, 'TLS_CA_FILE') : undefined,
    requestCert,
    rejectUnauthorized: true,
  };
}

/** For calls to the network's other apps: this app's certificate, and their authority beside the public ones. */
export function clientTls(settings: TlsSettings): ClientTls {
  const { cert, key } = serverTls(settings) ?? {};
  if (!settings.TLS_CA_FILE) return { cert, key };
  return { cert, key, ca: Buffer.from([read(settings, 'TLS_CA_FILE').toString(), ...rootCertificates].join('\n')) };
}

function read(settings: TlsSettings, name: TlsFile): Buffer {
  const path = settings[name];
  if (!path) throw new SettingsError(`${name}: required by the other TLS settings`);
  try {
    return readFileSync(path);
  } catch (error) {
    throw new SettingsError(`${name}: cannot be read (${(error as NodeJS.ErrnoException).code})`);
  }
}
