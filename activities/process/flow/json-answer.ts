// An answer is checked in the flow's own process, since a schema's pattern can take for ever to match.

import { Ajv2020 } from 'ajv/dist/2020.js';
import { fenced } from '../../../core/fence.ts';
import type { Answer } from '../../../core/flows/user/api.ts';
import { jsonObjects } from '../../../core/parse-answer.ts';
import { clipMiddle } from '../../../core/text.ts';

const MAX_TRIES = 3;

/** An error that no edit of the flow would prevent. */
export class AgentFailed extends Error {}

/** Asks until the answer holds JSON that matches the schema. Each try is a call of its own. */
export function askForJson<Value>(
  turn: (prompt: string) => Answer<Value>,
  prompt: string,
  { $schema: _draft, ...schema }: Record<string, unknown>,
): Answer<Value> {
  const ajv = new Ajv2020({ strict: false, allErrors: true, validateFormats: false });
  const matches = ajv.compile<Value>(schema);
  const request = `${prompt}\n\nEnd your answer with JSON that matches this schema, in a code block:\n\n${fenced(JSON.stringify(schema), 'json')}`;
  let answer = turn(request);
  for (let tries = 1; ; tries++) {
    // What a failed turn has printed may be an error in JSON.
    const found = answer.ok ? candidates(answer.text) : [];
    const value = found.find((each) => matches(each));
    if (value !== undefined) return { ...answer, value: value as Value };

    const isWrong = found.length > 0 && !matches(found[0]);
    const lack = answer.ok ? 'it holds no JSON' : 'its turn failed or timed out';
    const problem = isWrong ? ajv.errorsText(matches.errors?.slice(0, 10), { dataVar: 'value' }) : lack;
    if (tries === MAX_TRIES && answer.ok)
      throw new Error(`ask: ${MAX_TRIES} answers in a row did not match the schema: ${problem}.`);
    if (tries === MAX_TRIES)
      throw new AgentFailed(
        `ask: ${MAX_TRIES} turns in a row gave no value, and the last one failed or timed out. "ouroboros logs" says why.`,
      );
    const quoted = fenced(clipMiddle(answer.text, 4000));
    answer = turn(
      `${request}\n\nThis was asked before, so do not repeat work that is done. That answer could not be used: ${problem}.\n\n${quoted}`,
    );
  }
}

/** The JSON values in an answer, the likeliest first. */
function candidates(text: string): unknown[] {
  const blocks = [...text.matchAll(/^ *```[^\n`]*\n(.*?)^ *```/gms)].map(([, body = '']) => body);
  const lastLine = text.trim().split('\n').at(-1) ?? '';
  return [...[text, lastLine, ...blocks.slice(-1)].flatMap(parsed), ...jsonObjects(text).slice(-1)];
}

function parsed(json: string): unknown[] {
  try {
    return [JSON.parse(json)];
  } catch {
    return [];
  }
}
