export { angleOf } from './angle.js';
export { describesRatio } from './ratio-card.js';
export { computeRatio, takesAngle } from './ratio-skill.js';
export type { RatioRequest } from './read-request.js';
export { withoutNoise } from './value.js';
