import type { Runtime } from '../engine/runtime.ts';
import { flowsWith, flowsWithMarks, PAGES_PREFIX } from './saved-marks.ts';

/** Warns at start of marks and items whose flow the app no longer has, as after a rename. */
export class LeftBehindCheck {
  constructor(runtime: Runtime) {
    runtime.onStart(async () => {
      const { state, flows, log } = runtime;
      for (const flow of await flowsWithMarks(state)) {
        if (flows.has(flow)) continue;
        log.warn(
          `The state holds a mark for the flow "${flow}", which this app does not have. If the flow was ` +
            `renamed, it starts from the beginning: stop the app and run "hinny watermark move APP ${flow} ` +
            `NEW_NAME". If it is gone for good, run "hinny watermark reset APP ${flow}".`,
        );
      }
      for (const flow of await flowsWith(state, PAGES_PREFIX)) {
        if (flows.has(flow)) continue;
        log.warn(`Polled items are waiting for the flow "${flow}", which this app does not have`);
      }
    });
  }
}
