/** Why a file is left out, in words for the person who saved it. */
export class Unreadable extends Error {}
