import type { VNode } from 'preact';
import { compact, grouped } from './format.ts';

const HEIGHT = 100;

function Area({ rates, top }: { rates: readonly number[]; top: number }): VNode {
  const width = rates.length - 1;
  const line = rates.map((rate, second) => `${second},${(HEIGHT * (1 - rate / top)).toFixed(1)}`).join(' ');
  return (
    <svg class="area" viewBox={`0 0 ${width} ${HEIGHT}`} preserveAspectRatio="none" aria-hidden="true">
      <polygon points={`0,${HEIGHT} ${line} ${width},${HEIGHT}`} />
      <polyline points={line} />
    </svg>
  );
}

export function Sparkline({ rates }: { rates: readonly number[] }): VNode {
  const peak = Math.max(...rates);
  return (
    <div
      class={peak > 0 ? 'sparkline' : 'sparkline idle'}
      title={`Runs in the last minute: at most ${grouped(peak)} a second`}
    >
      <Area rates={rates} top={Math.max(peak, 1)} />
    </div>
  );
}

export function Throughput({ rates }: { rates: readonly number[] }): VNode {
  const peak = Math.max(...rates, 0);
  const top = roundedUp(peak);
  return (
    <figure class="chart">
      <figcaption>
        <span>
          <strong>{grouped(rates.at(-1) ?? 0)}</strong> records a second
        </span>
        <span>Peak {grouped(peak)}</span>
      </figcaption>
      <div class="y-axis">
        <span>{compact(top)}</span>
        <span>{compact(top / 2)}</span>
        <span>0</span>
      </div>
      <div class={peak > 0 ? 'plot' : 'plot idle'}>
        {rates.length > 0 && <Area rates={rates} top={top} />}
      </div>
      <div class="x-axis">
        <span>{rates.length / 60} min ago</span>
        <span>now</span>
      </div>
    </figure>
  );
}

function roundedUp(peak: number): number {
  const power = 10 ** Math.floor(Math.log10(Math.max(peak, 10)));
  return [1, 2, 3, 4, 6, 8, 10].find((factor) => factor * power >= peak)! * power;
}

export function Progress(props: { label: string; successful: number; failed: number; total: number }): VNode {
  const { label, successful, failed, total } = props;
  const width = (count: number): { width: string } => ({ width: `${(100 * count) / Math.max(total, 1)}%` });
  return (
    <div
      class="progress"
      role="progressbar"
      aria-label={label}
      aria-valuemax={total}
      aria-valuenow={successful + failed}
    >
      {successful > 0 && <span class="successful" style={width(successful)} />}
      {failed > 0 && <span class="failed" style={width(failed)} />}
    </div>
  );
}
