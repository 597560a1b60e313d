export { ouroboros } from './ouroboros.ts';
