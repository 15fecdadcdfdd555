import type { Route } from './routes.js';

/** The first line of each file that `deploy init` writes anew whenever it runs. */
export const GENERATED = '# Written by `rookery deploy init`, which overwrites it.';

/** What a project deploys. Paths are relative to the project's root. */
export interface Plan {
  /** Names the image and the Compose project. */
  readonly name: string;
  readonly version: string;
  /** Where the Kustomize files go. */
  readonly folder: string;
  /** Where Rookery's package is. */
  readonly rookery: string;
  /** Without the orchestrator. */
  readonly apps: readonly string[];
  readonly routes: readonly Route[];
  readonly shape: Shape;
}

/** A whole network with the bundled or an external database, or only apps that join another project's network. */
export type Shape = 'bundled' | 'external' | 'join';
