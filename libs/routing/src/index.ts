export { Classifier } from './classifier/classifier.js';
export { type Language, languageOf } from '#agent';
export { textOf } from './plan.js';
export { readAnswer } from './questions.js';
export { Router, type RouterOptions } from './router.js';
export type * from './routing.js';
export type { RoutableSkill, SkillName } from './skill.js';
export { readYesOrNo } from '#agent';
export { normalize } from './text.js';
