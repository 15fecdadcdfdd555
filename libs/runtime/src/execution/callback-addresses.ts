/** Where callbacks are posted. The app provides it, so that the runtime knows no route. */
export abstract class CallbackAddresses {
  abstract callbackUrlOf(agent: string, token: string): string;
}
