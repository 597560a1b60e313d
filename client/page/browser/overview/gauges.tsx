/** @jsxImportSource preact */
import type { ComponentChildren, VNode } from 'preact';
import { formatCount, formatDollars, formatPercent, formatSpan, plural } from '../../../../core/text.ts';
import type { History, Overview, Parts, Tasks } from '../../data.ts';
import { moment, outcomeOf } from '../text/format.ts';

export function Gauges({
  now,
  overview,
  history,
  tasks,
}: Pick<Parts, 'now' | 'overview' | 'history' | 'tasks'>): VNode {
  const { criteria, usage, stops } = overview;
  const met = criteria.filter((criterion) => criterion.met).length;
  return (
    <section id="gauges" class="card" aria-label="Gauges">
      {criteria.length > 0 && (
        <Gauge
          label="Toward done"
          value={met}
          unit={`of ${plural(criteria.length, 'criterion', 'criteria')}`}
          parts={[['good', met / criteria.length]]}
        >
          {met === criteria.length ? 'All are met' : `${criteria.length - met} still open`}
        </Gauge>
      )}
      {tasks.counts ? (
        <TaskGauge overview={overview} counts={tasks.counts} />
      ) : (
        <Work overview={overview} history={history} />
      )}
      <Time now={now} overview={overview} />
      {[...new Set(usage.map(({ harness }) => harness))].map((harness) => (
        <div key={harness} class="gauge usage">
          <h3 class="eyebrow">{harness} usage</h3>
          {usage.map(
            (reading, index) =>
              reading.harness === harness && (
                <Usage key={index} reading={reading} maxUsage={stops.max_usage} now={now.at} />
              ),
          )}
        </div>
      ))}
    </section>
  );
}

interface Props {
  label: string;
  value: string | number;
  unit: string;
  /** The bar, left to right: a tone and a fraction each. */
  parts: [string, number][];
  children: ComponentChildren;
}

function Gauge({ label, value, unit, parts, children }: Props): VNode {
  return (
    <div class="gauge">
      <h3 class="eyebrow">{label}</h3>
      <p>
        <b>{value}</b> <span class="unit">{unit}</span>
      </p>
      <Meter parts={parts} />
      <p class="faint">{children}</p>
    </div>
  );
}

function Meter({ parts, limit }: Pick<Props, 'parts'> & { limit?: number | null }): VNode {
  return (
    <div class="meter" aria-hidden="true">
      {parts.map(
        ([tone, fraction]) => fraction > 0 && <i key={tone} class={tone} style={{ width: `${100 * fraction}%` }} />,
      )}
      {limit ? <u style={{ left: formatPercent(limit) }} /> : null}
    </div>
  );
}

function Work({ overview, history: { rows, omitted } }: { overview: Overview; history: History }): VNode {
  const { judged } = overview;
  const ended = rows.filter((row) => row.ended);
  const count = (...outcomes: string[]): number => ended.filter((row) => outcomes.includes(outcomeOf(row))).length;
  const tones = { good: count('kept'), warn: count('held'), bad: count('reverted', 'failed') };
  const tally = judged && omitted === 0 && ended.length > 0;
  return (
    <Gauge
      label={judged ? 'Iterations' : 'Rounds'}
      value={tally ? tones.good : ended.length + omitted}
      unit={tally ? `of ${ended.length} kept` : 'finished'}
      parts={Object.entries(tones).map(([tone, number]) => [tone, number / ended.length])}
    >
      {spentOn(overview) || (judged ? `${count('reverted')} reverted` : `${count('failed')} failed`)}
    </Gauge>
  );
}

function TaskGauge({ overview, counts }: { overview: Overview; counts: NonNullable<Tasks['counts']> }): VNode {
  const all = Object.values(counts).reduce((sum, count) => sum + count, 0);
  const tones = { good: counts.done, info: counts.running, bad: counts.failed, warn: counts.blocked };
  return (
    <Gauge
      label="Tasks"
      value={counts.done}
      unit={`of ${all} done`}
      parts={Object.entries(tones).map(([tone, count]) => [tone, count / all])}
    >
      {spentOn(overview) || `${counts.failed} failed`}
    </Gauge>
  );
}

function spentOn({ outputTokens, costUsd }: Overview): string {
  return [outputTokens && `${formatCount(outputTokens)} output tokens`, costUsd && formatDollars(costUsd)]
    .filter(Boolean)
    .join(' · ');
}

function Time({ now, overview: { launchedAt, earlierMs, stops } }: Pick<Parts, 'now' | 'overview'>): VNode {
  const { deadline } = stops;
  const allowed = deadline && earlierMs + deadline.at - launchedAt;
  return (
    <Gauge
      label="Time"
      value={formatSpan(now.elapsedMs)}
      unit={allowed ? `of ${formatSpan(allowed)}` : 'no deadline'}
      parts={[['ink', allowed ? Math.min(1, now.elapsedMs / allowed) : 0]]}
    >
      {deadline && now.status !== 'stopped' ? `Time is up ${moment(deadline.at)}` : `Launched ${moment(launchedAt)}`}
    </Gauge>
  );
}

interface UsageProps {
  reading: Overview['usage'][number];
  maxUsage: number | null;
  now: number;
}

function Usage({ reading, maxUsage, now }: UsageProps): VNode {
  const { window, fraction, share, resetsAt, long } = reading;
  const stale = (resetsAt ?? Infinity) <= now;
  const own = Math.min(share, fraction, 1);
  // The share is summed over every reset, so it can pass what the present window holds.
  const mine = share > fraction + 0.005 ? `${Number(share.toPrecision(2))} windows` : formatPercent(share);
  const parts: Props['parts'] = [
    ['others', Math.min(1, fraction) - own],
    [stale ? 'quiet' : fraction >= 0.9 ? 'bad' : 'actor', own],
  ];
  return (
    <div class="allowance">
      <span>{window}</span>
      <Meter parts={parts} limit={long ? maxUsage : null} />
      <strong>{formatPercent(fraction)}</strong>
      <p class="faint">
        this run {mine}
        {resetsAt !== null && ` · ${stale ? 'has since reset' : `resets in ${formatSpan(resetsAt - now)}`}`}
      </p>
    </div>
  );
}
