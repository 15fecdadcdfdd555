export { Directory, type DirectorySkill } from './directory.js';
export { underPolicy } from './listing.js';
export * from './peer.js';
export { type Described, type Profile, profileOf, profileSchema, shortText } from './profile.js';
export { skillsExtension } from './skills-extension.js';
export { byPreference, inRange } from './versions.js';
