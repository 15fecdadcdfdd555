import { ORCHESTRATOR } from '#local';
import { EXIT, Failure } from '../failure.js';

export interface RoutedApp {
  readonly name: string;
  readonly agents: readonly { readonly name: string }[];
  readonly publicPaths: readonly string[];
}

/** Requests for this path, and for those below it, go to this app. */
export interface Route {
  readonly path: string;
  readonly app: string;
}

/** What an Ingress and nginx both take literally. */
const PATH = /^(\/[\w~-][\w.~-]*)+$/;
const NETWORK_PATH = /^\/(agents|api|console|docs(-json|-yaml)?|health|mcp|oauth)(\/|$)/;

/** An agent's path covers its card, bindings, streams, callbacks and files. The orchestrator gets all that is left. */
export function routesOf(apps: readonly RoutedApp[]): Route[] {
  const routes = apps
    .filter(({ name }) => name !== ORCHESTRATOR)
    .flatMap(({ name: app, agents, publicPaths }) => {
      for (const path of publicPaths) requireUsable(path, app);
      return [...agents.map(({ name }) => `/agents/${name}`), ...new Set(publicPaths)].map((path) => ({ path, app }));
    });
  for (const route of routes) {
    const twin = routes.find(({ path, app }) => path === route.path && app !== route.app);
    if (twin) throw new Failure(`Both ${route.app} and ${twin.app} serve ${route.path}. Rename one.`, EXIT.usage);
  }
  return routes;
}

function requireUsable(path: string, app: string): void {
  if (!PATH.test(path)) {
    throw new Failure(`${app}: "${path}" in publicPaths must be a plain prefix, such as /orders.`, EXIT.usage);
  }
  if (NETWORK_PATH.test(path)) {
    throw new Failure(`${app}: "${path}" in publicPaths is one of the network's own. Choose another.`, EXIT.usage);
  }
}
