const PARTS = /^([^/]*\/\/(?:[^/?#]*@)?)([^/?#]*)(.*)$/s;

/** One URL for each server that a database URL lists, as libpq's `postgres://user@one:5432,two:5432/name` does. */
export function serverUrls(databaseUrl: string): [string, ...string[]] {
  const [, before = '', hosts = databaseUrl, after = ''] = PARTS.exec(databaseUrl) ?? [];
  return hosts.split(',').map((host) => before + host + after) as [string, ...string[]];
}
