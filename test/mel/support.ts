import { melHost } from '../../src/engine/bindings/mel-bindings.ts';
import { MuleEvent } from '../../src/engine/event.ts';
import { Run } from '../../src/engine/run.ts';
import { Runtime } from '../../src/engine/runtime.ts';
import { fromJs } from '../../src/formats/index.ts';

const project = {
  name: 'app',
  muleVersion: 3,
  property: () => undefined,
  resource: () => undefined,
  localPath: (path) => path,
};
export const host = melHost({ runtime: new Runtime(), project });
export const newEvent = () =>
  new MuleEvent(new Run('flow'), fromJs({ a: 'x y', n: 2, list: [1, { b: null }] }));
