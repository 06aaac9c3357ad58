/**
 * The pages of break-glass. The default export is for the new frontend system, and the rest for the legacy one.
 *
 * @packageDocumentation
 */

export { plugin as default } from './plugin';
export {
  BreakglassPage,
  breakglassPlugin,
  BreakglassReturnNotice,
  EntityDebugCard,
  EntityDebugContent,
} from './legacy';
