import { join } from 'node:path';
import { NOBODY } from './cluster.js';
import type { Host } from './host.js';

const NEW_CERTIFICATE = 'openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 1'.split(' ');

/** A private certificate authority, as a managed database has. */
export async function createAuthority(host: Host) {
  const launch = { cwd: host.mkdir('authority', NOBODY), user: NOBODY };
  const create = (name: string, ...more: string[]) =>
    host.run(
      [...NEW_CERTIFICATE, '-subj', `/CN=${name}`, '-keyout', `${name}.key`, '-out', `${name}.crt`, ...more],
      launch,
    );
  await create('ca');
  return {
    file: join(launch.cwd, 'ca.crt'),
    /** Gives the arguments with which a PostgreSQL at this address serves TLS. */
    async certifyPostgres(address: string): Promise<string[]> {
      await create('server', '-CA', 'ca.crt', '-CAkey', 'ca.key', '-addext', `subjectAltName=IP:${address}`);
      return ['--ssl=on', `--ssl_cert_file=${launch.cwd}/server.crt`, `--ssl_key_file=${launch.cwd}/server.key`];
    },
  };
}
