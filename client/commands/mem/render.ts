import { renderState, STATE_FILE } from '../../../activities/memory/render.ts';
import { say } from '../../terminal/output.ts';
import { memoryRoot } from './checkout.ts';

export function render(): void {
  renderState(memoryRoot());
  say(`Wrote ${STATE_FILE}`);
}
