/**
 * The extension point of break-glass, for a portal's own backend modules.
 *
 * @packageDocumentation
 */

export * from './hooks';
