/** @jsxImportSource preact */
import type { VNode } from 'preact';
import type { TaskRow } from '../../data.ts';
import { Link } from '../link.tsx';
import { useLive } from '../live.ts';
import { Page, type PageProps } from '../page.tsx';
import { TaskFacts, TaskState } from './table.tsx';

/** The run of one of a backlog's tasks, below its row. The props are the backlog's. */
export function TaskPage({ id, ...backlog }: PageProps & { id: string }): VNode {
  const row = backlog.parts.tasks.rows.find((each) => each.id === id);
  const saved = backlog.archive?.tasks[id];
  const live = useLive(null, !backlog.archive && row?.started === true, id);
  const parts = saved?.parts ?? live.parts;
  const heading = (
    <nav class="card task" aria-label="Backlog">
      <Link to={{ task: undefined }}>← All tasks of {backlog.parts.overview.run}</Link>
      {row && <TaskState row={row} now={backlog.parts.now} />}
      {row && <TaskFacts row={row} />}
    </nav>
  );
  if (!parts) {
    const instead = (
      <div id="change">
        <h1 tabIndex={-1}>{row?.title ?? 'No such task'}</h1>
        <p>{whyNoRun(id, row, backlog.archive !== null) ?? live.lost ?? 'Loading…'}</p>
      </div>
    );
    return <Page key="absent" {...backlog} heading={heading} instead={instead} />;
  }
  // Once its run has ended, a task is the backlog's to undo or to start again.
  const control = parts.now.status === 'stopped' ? { ...backlog.control, hidden: true } : backlog.control;
  return (
    <Page
      key="run"
      {...backlog}
      parts={parts}
      lost={live.lost}
      archive={saved?.archive ?? null}
      task={id}
      control={control}
      heading={heading}
    />
  );
}

function whyNoRun(id: string, row: TaskRow | undefined, isSaved: boolean): string | null {
  if (!row) return `This page has no task "${id}".`;
  if (!row.started) return row.state === 'done' ? 'It needed no run.' : 'It has not started, so it has no run yet.';
  return isSaved ? 'Its run is not in this file. "ouroboros view" shows it, on the machine that has it.' : null;
}
