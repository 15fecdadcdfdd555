export { Angle, angleOf } from './angle.js';
export { answerRatio, RatioResult, takesAngle } from './ratio-skill.js';
