/** @jsxImportSource preact */
import type { VNode } from 'preact';
import { plural } from '../../../../core/text.ts';
import type { Diff, FileDiff } from '../../data.ts';
import { useStored } from '../context.ts';
import { Placeholder } from '../text/stored.tsx';
import { Counts, FIRST_LINES, File } from './file.tsx';

/** Files start open until this many lines are drawn. */
const OPEN_LINES = 1500;

export function IterationDiff({ n }: { n: number }): VNode {
  const diff = useStored(`diffs/${n}`, ({ diffs }) => diffs[n]);
  return diff && 'files' in diff ? <Files diff={diff} source={`diffs/${n}`} /> : <Placeholder why={diff} />;
}

export function Files({ diff: { files, omitted }, source }: { diff: Diff; source: string }): VNode {
  if (files.length === 0) return <p class="absent">No file outside .ouroboros/ changes.</p>;
  const sum = (count: (file: FileDiff) => number): number => files.reduce((total, file) => total + count(file), 0);
  let drawn = 0;
  return (
    <div class="files">
      <p class="faint">
        {plural(files.length, 'file')}{' '}
        <Counts insertions={sum((file) => file.insertions)} deletions={sum((file) => file.deletions)} />
        {omitted > 0 && `, and ${omitted} more that only "git diff" shows`}
      </p>
      {files.map((file) => {
        const startsOpen = drawn < OPEN_LINES;
        drawn += Math.min(FIRST_LINES, file.hunks.flatMap(({ lines }) => lines).length);
        return (
          <File
            key={`${file.path} ${file.insertions} ${file.deletions}`}
            file={file}
            source={source}
            startsOpen={startsOpen}
          />
        );
      })}
    </div>
  );
}
