export { Classifier } from './classifier/classifier.js';
export { textOf } from './contract/plan.js';
export { readAnswer } from './questions.js';
export { Router, type RouterOptions } from './router.js';
export type * from './contract/routing.js';
export type { RoutableSkill, SkillName } from './contract/skill.js';
