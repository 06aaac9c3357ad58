export * from './api';
export * from './chain';
export * from './checks';
export { pointOf, sha256Hex, signs } from './crypto';
export * from './files';
export * from './manifest';
export * from './report';
export * from './trust';
