export { angleOf } from './angle.js';
export { answerRatio, type RatioRequest, takesAngle } from './ratio-skill.js';
