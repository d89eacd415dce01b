// Warnings for hazards in an app's own SQL, which Hinny cannot mend for it.
import type { BuildContext } from '../../engine/spec/context.ts';

const READS_THE_MESSAGE =
  /\b(payload|attributes|vars|message|flowVars|sessionVars|recordVars|record|header)\b/;
const PROPERTY_CALL = /\bp\([^)]*\)/g;
const CLOCK = String.raw`(?:now\s*\(|current_timestamp|localtimestamp|sysdate|systimestamp|getdate\s*\(|sysdatetime|datetime\s*\(\s*'now')`;
const CHANGE_COLUMN = String.raw`\w*(?:updat|modif|chang|creat|insert)\w*["\x60\]]?`;
const WINDOW_FROM_CLOCK = new RegExp(
  String.raw`${CHANGE_COLUMN}\s*>=?\s*\(?\s*(?:\w+\s*\([^()]*)?${CLOCK}`,
  'i',
);
const MARK_FROM_CLOCK = /\b(\w*(?:mark|last|since)\w*)['"]?\s*:\s*\(*\s*now\s*\(\)/i;

/** `expressions` is the part of the SQL's source that is worked out and pasted in. */
export function warnOfSqlFromText(expressions: string, remedy: string, context: BuildContext): void {
  if (!READS_THE_MESSAGE.test(expressions.replace(PROPERTY_CALL, ''))) return;
  context.warn(
    'sql-from-text',
    `The SQL is built from the message, so a quote in the data breaks it or changes what it does. ${remedy}`,
  );
}

/** A query for the rows that changed since a time on a clock, rather than since the last row read. */
export function warnOfMarkFromClock(sql: string, parameters: string, context: BuildContext): void {
  const parameter = MARK_FROM_CLOCK.exec(parameters)?.[1];
  const comparesParameter = parameter !== undefined && new RegExp(`>=?\\s*:${parameter}\\b`).test(sql);
  if (!comparesParameter && !WINDOW_FROM_CLOCK.test(sql)) return;
  context.warn(
    'mark-from-clock',
    'The query takes its starting point from the clock, so rows are skipped whenever a run is late or a ' +
      'transaction is slow. Keep the highest value that was read, or use <db:listener> with a watermarkColumn',
  );
}

export function warnOfProcedureKeys(context: BuildContext): void {
  context.warn('no-effect', "A procedure's generated keys are not returned: set an output parameter to them");
}
