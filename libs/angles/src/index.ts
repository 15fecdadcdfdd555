export { Angle, angleOf } from './angle.js';
export { answerRatio, type RatioRequest, RatioResult, takesAngle } from './ratio-skill.js';
