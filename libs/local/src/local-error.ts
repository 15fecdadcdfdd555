/** A problem that the person at the keyboard can fix. Its message says how, so it is shown without a stack. */
export class LocalError extends Error {}
