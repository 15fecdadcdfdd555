// What the CLI reads of the REST API's answers. `/openapi.json` has all of it, and `--json` prints all of it.

export interface Agent {
  name: string;
  description: string;
  version: string;
  cardUrl: string;
  health: 'healthy' | 'degraded' | 'down';
  enabled: boolean;
  skills: { id: string; description: string }[];
  instances: { url: string; version: string; health: string; problem: string | null }[];
}
