import { MAX_PASSAGES } from './passage.js';

/** Why a file is left out, in words for the person who saved it. */
export class Unreadable extends Error {}

export const tooManyPassages = () => new Unreadable(`it has more than ${MAX_PASSAGES} rows or passages`);
