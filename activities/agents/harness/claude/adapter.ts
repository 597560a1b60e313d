import { join } from 'node:path';
import type { Adapter } from '../adapter.ts';
import { inspect } from './inspect.ts';
import { invoke } from './invoke.ts';
import { loginVariables, probe } from './login.ts';
import { sandboxNeeds } from './needs.ts';
import { reducer } from './reducer.ts';
import { saveSettings } from './save-settings.ts';
import { claudeFolder } from './settings.ts';

export const claude: Adapter = {
  name: 'claude',
  efforts: ['low', 'medium', 'high', 'xhigh', 'max'],
  hasGoal: true,
  canResume: true,
  countsTokens: true,
  skillFolders: { project: '.claude/skills', user: (env) => join(claudeFolder(env), 'skills') },
  account: () => 'claude',
  loginVariables,
  probe,
  inspect,
  saveSettings,
  invoke,
  reducer,
  sandboxNeeds,
  interactive: (prompt) => ({ file: 'claude', args: ['--', prompt] }),
};
