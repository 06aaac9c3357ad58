// What break-glass's own packages share. Any release may change it.
export * from './answers';
export * from './approvals';
export * from './asciicast';
export * from './defaultContainer';
export * from './errors';
export * from './events';
export * from './evidence';
export * from './names';
export * from './permissions';
export * from './proof';
export * from './request';
export * from './session';
export * from './socket';
export * from './states';
export * from './targets';
export * from './wording';
