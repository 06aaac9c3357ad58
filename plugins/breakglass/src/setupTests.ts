import '@testing-library/jest-dom';

// jsdom lays nothing out. Some tests run without it.
if (typeof Element !== 'undefined') Element.prototype.scrollIntoView = () => {};

// Backstage's components use Material UI 4, which earns this warning, with a page of stack, in most tests.
/* eslint-disable no-console */
const { error } = console;
console.error = (...args: unknown[]) => {
  if (!String(args[0]).includes('findDOMNode is deprecated')) error(...args);
};
