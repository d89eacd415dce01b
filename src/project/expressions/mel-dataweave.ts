// MEL's `dw` and `split`, which run a DataWeave script on the event.
import { ScriptError } from '../../dataweave/script-error.ts';
import type { MuleEvent } from '../../engine/event.ts';
import type { Expression } from '../../engine/expression.ts';
import { toText, type Writer, writeNow, writerFor, writeToData } from '../../formats/index.ts';
import type { MelFunction } from '../../mel/host.ts';
import { map, storable } from '../../mel/runtime/convert.ts';
import { Content } from '../../values/content.ts';
import { DataError } from '../../values/data-error.ts';
import { andThen, type MaybePromise } from '../../values/maybe-promise.ts';
import { JAVA_TYPE, MediaType } from '../../values/media-type.ts';
import { isArray, itemsOf } from '../../values/sequence.ts';
import type { Data, Value } from '../../values/value.ts';

type Finish = (script: Expression, event: MuleEvent, writer: Writer) => MaybePromise<Data>;

export function dataWeaveFunctions(scriptOf: (source: string) => Expression): [string, MelFunction][] {
  function running(finish: Finish): MelFunction {
    return {
      minArguments: 1,
      maxArguments: 4,
      waits: true,
      prepare(source) {
        try {
          scriptOf(source);
        } catch (error) {
          throw error instanceof ScriptError
            ? new DataError(`In the DataWeave script: ${error.reason}`)
            : error;
        }
      },
      call(event, [source, type, readers, writers]) {
        const seen = withReaderOptions(event as MuleEvent, optionsFor('payload', readers));
        const script = scriptOf(toText(source!));
        if (type === undefined && /^\s*%output\s/m.test(toText(source!))) return script.run(seen);
        const mediaType = type === undefined ? JAVA_TYPE : MediaType.parse(toText(type));
        return finish(script, seen, writerFor(mediaType, new Map(optionsFor('output', writers))));
      },
    };
  }

  const whole: Finish = (script, event, writer) =>
    andThen(script.evaluate(event), (value) => writeToData(writer, value));
  const inItems: Finish = (script, event, writer) =>
    andThen(script.evaluate(event), (value) => {
      if (isArray(value)) return itemsOf(value).map((item) => storable(writeNow(writer, item)));
      throw new DataError('The script of split() must give an array');
    });
  return [
    ['dw', running(whole)],
    ['split', running(inItems)],
  ];
}

/** From `['payload': ['separator': ';']]` or `['output': ['indent': false]]`. */
function optionsFor(target: string, given: Data | undefined): [string, Value][] {
  if (given === undefined || given === null) return [];
  const other = map(given).shape.names.find((name) => name !== target);
  if (other !== undefined) {
    throw new DataError(`Options can be given for "${target}", but not for "${other}"`);
  }
  return map(given).size === 0 ? [] : map(map(given).get(target)!).entries();
}

function withReaderOptions(event: MuleEvent, options: [string, Value][]): MuleEvent {
  const { payload } = event;
  if (options.length === 0 || !(payload instanceof Content)) return event;
  const type = options.reduce((known, [name, value]) => known.with(name, toText(value)), payload.mediaType);
  const copy = event.fork();
  copy.payload = new Content(payload.body, type, payload.origin);
  return copy;
}
