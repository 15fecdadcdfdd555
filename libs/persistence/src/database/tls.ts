import { existsSync, readFileSync } from 'node:fs';
import { SettingsError } from '#config';

/** Where Debian and Alpine, Red Hat, and macOS keep the authorities that OpenSSL trusts. */
const SYSTEM_BUNDLES = ['/etc/ssl/certs/ca-certificates.crt', '/etc/pki/tls/certs/ca-bundle.crt', '/etc/ssl/cert.pem'];

/** The URL as node-postgres needs it, which would take libpq's `sslrootcert=system` for the name of a file. */
export function withAuthority(url: string): string {
  const [address, ...query] = url.split('?');
  const parameters = new URLSearchParams(query.join('?'));
  const authority = parameters.get('sslrootcert');
  if (!authority) return url;
  if (authority !== 'system') {
    requireCertificate(authority);
    return url;
  }
  const mode = parameters.get('sslmode');
  if (mode === 'disable' || mode === 'no-verify')
    throw new SettingsError(`DATABASE_URL: sslrootcert=system needs sslmode=verify-full, and not ${mode}`);
  // Anybody can get a certificate from a public authority, so the server's name must be checked too.
  parameters.set('sslmode', 'verify-full');
  const bundle = process.env.SSL_CERT_FILE || SYSTEM_BUNDLES.find((file) => existsSync(file));
  // A slim image has no authorities but Node's own.
  if (bundle) parameters.set('sslrootcert', requireCertificate(bundle));
  else parameters.delete('sslrootcert');
  return `${address}?${parameters.toString()}`;
}

function requireCertificate(file: string): string {
  let problem = 'holds no PEM certificate';
  try {
    if (readFileSync(file, 'utf8').includes('CERTIFICATE-----')) return file;
  } catch (error) {
    problem = `cannot be read (${(error as NodeJS.ErrnoException).code})`;
  }
  throw new SettingsError(
    `DATABASE_URL: sslrootcert names ${file}, which ${problem}. Put the certificate of the database's authority there.`,
  );
}

/** By an error's code, or by its message where that says more. */
const FIXES: [failure: RegExp, fix: string][] = [
  [
    /SELF_SIGNED_CERT|UNABLE_TO_(VERIFY_LEAF|GET_ISSUER)/,
    "Add sslrootcert=FILE to DATABASE_URL, with the certificate of the authority that signed the server's.",
  ],
  [
    /ERR_TLS_CERT_ALTNAME_INVALID/,
    'Use a host that the certificate names. If it names none, and the authority in sslrootcert signs for this ' +
      'database alone, set sslmode=verify-ca&uselibpqcompat=true in DATABASE_URL.',
  ],
  [/CERT_HAS_EXPIRED/, "Renew the server's certificate, or the authority's in sslrootcert."],
  [/does not support SSL/, 'Turn on `ssl` at the server, or set sslmode=disable in DATABASE_URL.'],
  [/^28000 .*no encryption/, 'If the server requires TLS, add sslmode=verify-full to DATABASE_URL.'],
];

/** Adds the fix to the message of a failure to connect, if TLS is the cause. */
export function withTlsFix(error: NodeJS.ErrnoException): Error {
  const [, fix] = FIXES.find(([failure]) => failure.test(`${error.code} ${error.message}`)) ?? [];
  if (fix) error.message = `${error.message}. ${fix}`;
  return error;
}
