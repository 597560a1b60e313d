import { refuseConflict, stripPasteArtifacts, unixText } from '../config/clean-text.ts';
import { errorAt } from '../config/problem.ts';
import { UsageError } from '../errors.ts';
import { oneLine } from '../text.ts';
import { type Charter, EXHAUSTION_POLICIES, type Exhaustion, MAX_CHARTER_BYTES } from './charter.ts';
import { readCriteria } from './criteria.ts';
import { withIds } from './ids.ts';
import { markerOf } from './items.ts';
import { type Line, prose, readLines } from './lines.ts';
import { isPlaceholder } from './placeholder.ts';
import { findSections, type Heading, isSection, readHeadings, type Section } from './sections.ts';

const DESIGN = 'or let `ouroboros design` write the charter with you.';

/** Throws a `UsageError`, as `file:line: cause. remedy`, for an invalid charter. */
export function parseCharter(written: string, file: string): Charter {
  const text = unixText(written);
  if (text.trim() === '') throw errorAt(file, 1, `the charter is empty. Write a "## Mission" section, ${DESIGN}`);
  if (new TextEncoder().encode(text).length > MAX_CHARTER_BYTES) {
    throw new UsageError(
      `${file}: the charter is over ${MAX_CHARTER_BYTES / 1024} KB. Move the details to files that it names.`,
    );
  }
  const lines = readLines(stripPasteArtifacts(text), file);
  refuseConflict(
    lines.filter(({ code }) => !code),
    file,
  );
  const headings = readHeadings(lines);
  const mission = readMission(findSections(headings, 'Mission', file)[0], file);
  const done = findSections(headings, 'Done criteria', file);
  const criteria = done.flatMap((section) => readCriteria(section, file));
  if (done.length === 0) refuseStrayBoxes(lines, file);
  return {
    text,
    title: titleOf(headings) ?? oneLine(mission, 60),
    mission,
    criteria: withIds(criteria),
    ladder: prose(findSections(headings, 'Horizon ladder', file)[0]?.body ?? []),
    exhaustion: readExhaustion(findSections(headings, 'Exhaustion policy', file)[0], file),
  };
}

function readMission(section: Section | undefined, file: string): string {
  if (!section) throw errorAt(file, 1, `the charter has no mission. Add a "## Mission" section, ${DESIGN}`);
  const mission = prose(section.body);
  if (mission === '') throw errorAt(file, section.line, `the mission is empty. Say what the run is for, ${DESIGN}`);
  if (isPlaceholder(mission)) {
    const line = section.body.find(({ text }) => isPlaceholder(text))?.number ?? section.line;
    throw errorAt(file, line, `the mission is still the template. Say what the run is for, ${DESIGN}`);
  }
  return mission;
}

/** Boxes under a heading of another name were most likely meant as the criteria. */
function refuseStrayBoxes(lines: Line[], file: string): void {
  const box = lines.find((line) => markerOf(line)?.box === 'open');
  if (!box) return;
  const remedy = 'Put "## Done criteria" above the criteria, or add that section empty for an open-ended run.';
  throw errorAt(file, box.number, `the charter has checkboxes but no "Done criteria" section. ${remedy}`);
}

function titleOf(headings: Heading[]): string | null {
  const [first] = headings;
  const heading =
    headings.find(({ text }) => /^goal\s?[:：]/i.test(text)) ?? (first && !isSection(first) ? first : null);
  const title = heading?.text.replace(/^goal\s?([:：]|$)\s*/i, '').replaceAll('\\<!--', '<!--');
  return title && !isPlaceholder(title) ? oneLine(title, 200) : null;
}

const POLICY_WORD = /(?<![a-z])(?:creative|maintain|report(?:\\?_|-|\s)?done)(?![a-z])/i;

/** The first policy word in the section. Sentences that name none leave the default; a wrong word alone is refused. */
function readExhaustion(section: Section | undefined, file: string): Exhaustion {
  const text = prose(section?.body ?? []);
  const word = POLICY_WORD.exec(text)?.[0].toLowerCase();
  if (word) return word === 'creative' || word === 'maintain' ? word : 'report_done';
  const firstText = section?.body.find((line) => /\p{L}/u.test(line.text));
  if (firstText && text.split(/\s+/).length <= 3) {
    const remedy = `Write one of ${EXHAUSTION_POLICIES.join(', ')}.`;
    throw errorAt(file, firstText.number, `unknown exhaustion policy "${oneLine(text, 60)}". ${remedy}`);
  }
  return 'creative';
}
