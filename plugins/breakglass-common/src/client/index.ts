// What the page, the command line and the actions share, as clients of the API.
export { errorOf, type FileRange } from './answers';
export * from './BreakglassClient';
export * from './download';
export * from './lifecycle';
export * from './locate';
export * from './sleep';
export * from './TerminalConnection';
