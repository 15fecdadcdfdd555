export { path, type Query, RookeryClient as Api } from '#rest-client';
