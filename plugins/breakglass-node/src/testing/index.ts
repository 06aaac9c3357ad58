export { launchOf, samplePods } from './pods';
export { sampleTerms } from './terms';
export { tierCases } from './tiers';
