/** The app that this module serves. Whoever imports `AuthModule` provides it. */
export abstract class AppIdentity {
  abstract readonly name: string;
  abstract readonly agents: readonly string[];
}
