// Runs one shell command in the sandbox, with this process's input, output and exit code. It is for what has no
// supervisor: git's filters, and a landing's hooks and checks. See `wrappedCommand`.

import { spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { realpathSync, rmSync } from 'node:fs';
import { messageOf } from '../../../core/errors.ts';
import { describeRefusal } from '../../../core/sandbox/describe.ts';
import { commandLine } from '../../../core/shell.ts';
import type { Environment } from '../../store/environment.ts';
import { readJson } from '../../store/files.ts';
import type { StoredCommands } from './policy.ts';
import { Tally } from './refusals.ts';
import { loadSandbox } from './sandboxed-turn.ts';

async function main([file = '', index, ...fields]: string[]): Promise<number> {
  const { policy, commands } = readJson(file) as StoredCommands;
  const values: Environment = Object.fromEntries(fields.map((field) => [field.charAt(0), field.slice(2)]));
  const template = commands[Number(index)] ?? 'false';
  const line = template.replace(/%(.)/g, (whole, name: string) =>
    fields.length > 0 && name === '%' ? name : values[name] === undefined ? whole : commandLine(values[name]),
  );
  const [cwd, env, tally] = [process.cwd(), { ...process.env } as Environment, new Tally()];
  // Git may run several at once.
  const temp = `${policy.temp}${randomBytes(2).toString('hex')}`;
  process.on('exit', () => {
    try {
      rmSync(temp, { recursive: true, force: true });
    } catch {
      // The command has left a read-only folder, which must not change its exit code.
    }
  });
  for (const signal of ['SIGTERM', 'SIGINT', 'SIGHUP']) process.on(signal, () => process.exit(1));
  // A merge driver leaves its result in the file `%A`.
  const write = [...policy.write, ...(values.A ? [realpathSync(values.A)] : [])];
  const command = await (await loadSandbox()).confine(
    { file: '/bin/sh', args: ['-c', line], env },
    { ...policy, temp, write, read: [...policy.read, cwd] },
    tally,
  );
  const [code] = await once(spawn(command.file, command.args, { cwd, env: command.env, stdio: 'inherit' }), 'exit');
  if (code !== 0 && tally.refusals.length > 0)
    console.error(`The sandbox refused: ${tally.refusals.map(describeRefusal).join('; ')}.`);
  return code ?? 1;
}

process.exit(
  await main(process.argv.slice(2)).catch((error: unknown) => {
    console.error(messageOf(error));
    return 1;
  }),
);
