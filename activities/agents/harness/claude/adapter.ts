import { join } from 'node:path';
import type { Adapter } from '../adapter.ts';
import { invoke } from './invoke.ts';
import { claudeFolder, probe } from './login.ts';
import { reducer } from './reducer.ts';

export const claude: Adapter = {
  name: 'claude',
  efforts: ['low', 'medium', 'high', 'xhigh', 'max'],
  hasGoal: true,
  canResume: true,
  countsTokens: true,
  skillFolders: { project: '.claude/skills', user: (env) => join(claudeFolder(env), 'skills') },
  account: () => 'claude',
  probe,
  invoke,
  reducer,
  interactive: (prompt) => ({ file: 'claude', args: ['--', prompt] }),
};
