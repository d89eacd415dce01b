import type { Location } from '../engine/location.ts';

export interface Diagnostic extends Location {
  readonly severity: 'error' | 'warning';
  /** A stable name for the kind of problem, such as `unknown-element`. */
  readonly code: string;
  readonly message: string;
}

/** Thrown once a problem has been recorded, so that whatever depends on the element fails quietly. */
export class AlreadyReported extends Error {}

export class Diagnostics {
  /** Everything as it was reported, repeats included. */
  readonly trail: Diagnostic[] = [];
  private readonly found = new Map<string, Diagnostic>();

  error(code: string, location: Location, message: string): void {
    this.add('error', code, location, message);
  }

  warn(code: string, location: Location, message: string): void {
    this.add('warning', code, location, message);
  }

  /** In the order of their places. */
  list(): Diagnostic[] {
    return [...this.found.values()].sort(byPlace);
  }

  private add(severity: Diagnostic['severity'], code: string, location: Location, message: string): void {
    const { file, line, column } = location;
    const diagnostic = { severity, code, file, line, column, message };
    this.trail.push(diagnostic);
    this.found.set(`${file}:${line}:${column}:${message}`, diagnostic);
  }
}

function byPlace(a: Diagnostic, b: Diagnostic): number {
  if (a.file !== b.file) return a.file < b.file ? -1 : 1;
  return a.line - b.line || a.column - b.column;
}
