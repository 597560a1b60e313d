import type { Outcome } from '../../../core/outcome.ts';
import { NO_FACTS } from '../../../core/outcome.ts';
import { builtFile } from '../../store/installation.ts';
import type { Program } from '../turn.ts';

/** In place of a harness's name, for the process that runs a user's flow. */
export const FLOW_RUNNER = 'flow-runner';

/** Begins the line that holds the runner's output. Other lines are what the flow itself has printed. */
export const OUTPUT_MARK = 'ouroboros-flow-output:';

const TAIL_CHARACTERS = 500;

/** How a supervisor runs a flow's code. The outcome's text is the runner's output. */
export const flowProgram: Program = {
  invoke: async ({ prompt }, { env }) => ({
    file: process.execPath,
    args: [builtFile('flow-runner.js')],
    env,
    stdin: prompt,
  }),
  reducer() {
    let [text, errors] = ['', ''];
    const idle = { session: null, outputTokens: 0, usage: [], tools: [], toolRunning: false, mustEnd: false };
    return {
      push(stream, line) {
        if (stream === 'stderr') errors = `${errors}\n${line}`.slice(-TAIL_CHARACTERS);
        else if (line.startsWith(OUTPUT_MARK)) text = line.slice(OUTPUT_MARK.length);
      },
      progress: () => ({ ...idle, answered: text !== '' }),
      finish({ code, signal }): Outcome {
        if (text) return { ...NO_FACTS, kind: 'ok', text };
        const detail = `Its process ended with ${signal ?? `exit code ${code}`}. ${errors}`;
        return { ...NO_FACTS, kind: 'error', cause: 'other', detail };
      },
    };
  },
};
