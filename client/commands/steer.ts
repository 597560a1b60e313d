import { UsageError } from '../../core/errors.ts';
import { MAX_STEERING } from '../../core/run/control.ts';
import { steerRun } from '../runs/control.ts';
import { findRun } from '../runs/find.ts';
import { howToGoOn, refuseOneAgentLoop } from '../runs/guard.ts';
import { say } from '../terminal/output.ts';

export async function steer(words: string[], options: { run?: string }): Promise<void> {
  const text = words.join(' ').trim();
  if (text === '') throw new UsageError('Say what the run should do, as in: ouroboros steer "leave the parser alone".');
  if (text.length > MAX_STEERING) {
    throw new UsageError(
      `Steering is at most ${MAX_STEERING} characters, and this is ${text.length}. Put it in the charter: ouroboros charter edit`,
    );
  }
  const run = await findRun(options.run);
  const { view } = await run.read();
  refuseOneAgentLoop(view);
  if ((await steerRun(run, text)) === 'sent') say(`The next actor and critic of "${view.run}" will get it.`);
  else say(`"${view.run}" has stopped, so the message waits for its next launch. ${howToGoOn(view)}`);
}
