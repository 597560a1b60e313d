import type { Adapter } from '../adapter.ts';
import { invoke } from './invoke.ts';
import { probe } from './login.ts';
import { reducer } from './reducer.ts';

export const codex: Adapter = {
  name: 'codex',
  efforts: ['low', 'medium', 'high', 'xhigh', 'max'],
  hasGoal: true,
  canResume: true,
  countsTokens: true,
  skillFolders: { project: '.agents/skills', user: '.agents/skills' },
  account: () => 'codex',
  probe,
  invoke,
  reducer,
  interactive: (prompt) => ({ file: 'codex', args: ['--', prompt] }),
};
