import { X509Certificate } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { serverUrls } from '#config';
import { EXIT, Failure } from '../failure.js';

/** Names the folder among the secrets, and the Kubernetes Secret, that hold the database's certificate authority. */
export const AUTHORITY_FOLDER = 'database-ca';
export const AUTHORITY_FILE = `${AUTHORITY_FOLDER}/ca.crt`;
/** Where the apps and Grafana have that folder. */
export const AUTHORITY_MOUNT = `/etc/rookery/${AUTHORITY_FOLDER}`;
export const MOUNTED_AUTHORITY = `/etc/rookery/${AUTHORITY_FILE}`;

/** Reads the file that a URL's `sslrootcert` names on this machine, and gives the URL as a container needs it. */
export function takeAuthority(given: string, kept: string): { url: string; certificates?: string } {
  const url = new URL(serverUrls(given)[0]);
  const file = url.searchParams.get('sslrootcert');
  if (!file || file === 'system') return { url: given };
  const certificates = readCertificates(file === MOUNTED_AUTHORITY ? kept : file);
  return { url: given.replace(/(?<=[?&]sslrootcert=)[^&]*/, MOUNTED_AUTHORITY), certificates };
}

/** Only the certificates, so that a key in the same file is not handed to every app. */
function readCertificates(file: string): string {
  try {
    const found = readFileSync(file, 'utf8').match(/-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----/g);
    if (!found) throw new Error(`${file} holds no PEM certificate`);
    return found.map((pem) => new X509Certificate(pem).toString()).join('');
  } catch (error) {
    const advice = "sslrootcert must name the authority's PEM file on this machine";
    throw new Failure(`--database-url: ${advice}: ${(error as Error).message}`, EXIT.usage);
  }
}
