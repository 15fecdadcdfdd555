/** Where files are downloaded. The app provides it, so that the runtime knows no route. */
export abstract class FileAddresses {
  /** The URL of an agent's files, up to `/files`. */
  abstract filesBaseOf(agent: string): string;
}
