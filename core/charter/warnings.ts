import { oneLine } from '../text.ts';
import type { Charter, Criterion } from './charter.ts';

const TASK =
  /^(add|build|change|clean|convert|create|delete|document|ensure|finish|fix|implement|improve|investigate|make|migrate|move|optimi[sz]e|port|reduce|refactor|remove|rename|replace|research|rewrite|set up|speed up|update|upgrade|write)\s/i;
/** "Build passes" and "Clean builds take 5 s" start like tasks, but are statements. */
const STATEMENT =
  /^(\S+ ){1,3}(is|are|has|have|pass|passes|succeeds?|works?|takes?|stays?|exits?|returns?|finishes)\b/i;
const ARTICLE = /^\S+ (the|an?|all|every|sure|it|that)\b/i;
const SUBJECTIVE =
  /\b(better|faster|cleaner|simpler|nicer?|good|great|improved|polished|elegant|robust|intuitive|user-friendly|maintainable|readable|beautiful|fast|performant|production-ready|high[- ]quality)\b/i;
const MEASURE = /\d|`|\b(twice|half|than)\b/i;

/** Warnings about criteria that will make "done" hard to judge, each as `line N: text`. None of them stops a run. */
export function charterWarnings(charter: Charter): string[] {
  const open = charter.criteria.filter(({ ticked }) => !ticked);
  const advice = open.flatMap((criterion) => {
    const problem = problemOf(criterion);
    return problem ? [`line ${criterion.line}: "${oneLine(criterion.text, 60)}" ${problem}`] : [];
  });
  const [first] = charter.criteria;
  if (!first)
    return ['The charter has no done criteria, so the run is open-ended. Give it a stop condition, such as --for 8h.'];
  if (open.length === 0)
    return [`line ${first.line}: every criterion is ticked already. Untick those that are still to be met.`];
  if (advice.length === 0 && !charter.criteria.some(({ check }) => check)) {
    return [
      `line ${first.line}: no criterion has a check, so "done" rests on the critic alone. Add - check: \`command\` where you can.`,
    ];
  }
  return advice;
}

function problemOf({ text, check }: Criterion): string | null {
  const words = text.replace(/^[*_]*([A-Z]{1,2}\d+[.:)] )?[*_]*/, '');
  if (TASK.test(words) && (ARTICLE.test(words) || !STATEMENT.test(words))) {
    return 'is a task. Say what is true once it is done, so that it can be judged.';
  }
  if (check) return null;
  if (/\b(check|chek|chekc|verify)\W{0,3}:\W{0,3}`/i.test(text)) {
    return 'names a command that the loop will not run. Put it on a line of its own, as - check: `command`.';
  }
  const word = MEASURE.test(words) ? null : SUBJECTIVE.exec(words)?.[0];
  return word ? `cannot be checked: "${word}" has no measure. Give a number, or add - check: \`command\`.` : null;
}
