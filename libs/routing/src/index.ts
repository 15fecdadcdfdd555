export { Classifier } from './classifier/classifier.js';
export { textOf } from './plan.js';
export { readAnswer } from './questions.js';
export { Router, type RouterOptions } from './router.js';
export type * from './routing.js';
export type { RoutableSkill, SkillName } from './skill.js';
