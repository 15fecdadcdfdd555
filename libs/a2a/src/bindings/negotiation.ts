import type { AgentOptions } from '#agent';
import { A2aError, type ProtocolVersion } from '#protocol';

export const VERSION_HEADER = 'a2a-version';
export const EXTENSIONS_HEADERS = { '1.0': 'a2a-extensions', '0.3': 'x-a2a-extensions' } as const;

/** No version means 0.3, and a patch number is ignored. */
export function negotiateVersion(requested: string | undefined): ProtocolVersion {
  if (requested === '1.0') return requested;
  const version = requested?.trim().replace(/^(\d+\.\d+)\.\d+$/, '$1') || '0.3';
  if (version === '1.0' || version === '0.3') return version;
  throw new A2aError('VersionNotSupported', `A2A-Version ${version.slice(0, 20)} is not supported; use 1.0 or 0.3`);
}

/** For a method or path of the version that the request did not ask for. */
export function versionMismatch(name: string, version: ProtocolVersion): string {
  return `${name} belongs to A2A ${version}: send the header "A2A-Version: ${version}"`;
}

/** The agent's extensions among those requested. Others are ignored, as the specification asks. */
export function activateExtensions({ extensions }: AgentOptions, requested = ''): string[] | undefined {
  if (!extensions) return undefined;
  const wanted = new Set(requested.split(',').map((uri) => uri.trim()));
  const missing = extensions.find(({ uri, required }) => required && !wanted.has(uri));
  if (missing) {
    throw new A2aError('ExtensionSupportRequired', `This agent requires the extension ${missing.uri} (A2A-Extensions)`);
  }
  const active = extensions.map(({ uri }) => uri).filter((uri) => wanted.has(uri));
  return active.length > 0 ? active : undefined;
}
