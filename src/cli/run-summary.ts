import type { RunSummary } from '../app/summary.ts';
import { counted, grouped } from './wording.ts';

export function formatSummary(
  { flows, batches, failedItems, faults, elapsedMs }: RunSummary,
  app: string,
): string {
  const lines = [`\nFinished in ${(elapsedMs / 1000).toFixed(1)} s`];
  for (const [name, { succeeded, failed }] of Object.entries(flows)) {
    lines.push(`  flow ${name}: ${counted(succeeded + failed, 'run')}, ${grouped(failed)} failed`);
  }
  for (const { job, total, successful, failed } of batches) {
    lines.push(
      `  batch ${job}: ${counted(total, 'record')}, ${grouped(successful)} succeeded, ${grouped(failed)} failed`,
    );
  }
  if (faults > 0) lines.push(`  ${counted(faults, 'other failure')}: see the log above`);
  if (failedItems > 0) lines.push(`  ${counted(failedItems, 'failed item')} kept: hinny failed list ${app}`);
  if (lines.length === 1) lines.push('  No flow ran: nothing was new, or the app has no scheduler or poll');
  return lines.join('\n');
}
