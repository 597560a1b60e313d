import type { Adapter } from '../adapter.ts';
import { SHARED_SKILL_FOLDERS } from '../environment.ts';
import { inspect } from './inspect.ts';
import { invoke } from './invoke.ts';
import { loginVariables, probe } from './login.ts';
import { sandboxNeeds } from './needs.ts';
import { reducer } from './reducer.ts';
import { saveSettings } from './save-settings.ts';

export const codex: Adapter = {
  name: 'codex',
  efforts: ['low', 'medium', 'high', 'xhigh', 'max'],
  hasGoal: true,
  canResume: true,
  countsTokens: true,
  skillFolders: SHARED_SKILL_FOLDERS,
  account: () => 'codex',
  loginVariables,
  probe,
  inspect,
  saveSettings,
  invoke,
  reducer,
  sandboxNeeds,
  interactive: (prompt) => ({ file: 'codex', args: ['--', prompt] }),
};
