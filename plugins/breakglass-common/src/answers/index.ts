// The API's answers. The backend's OpenAPI file is generated from these schemas, and everything
// else uses only their types. So they stay out of the pages' bundle, and a page accepts new fields.
export * from './activity';
export * from './audit';
export * from './evidence';
export * from './fields';
export * from './locks';
export * from './report';
export * from './session';
export * from './survey';
export * from './targets';
