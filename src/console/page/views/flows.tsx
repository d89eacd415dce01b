import type { VNode } from 'preact';
import type { DiagramNode, FlowView, Measures, ProcessorView } from '../../views.ts';
import { useLive } from '../api.ts';
import { compact, counted, duration, grouped } from '../format.ts';
import { ElementIcon } from '../icons.tsx';
import { Drawer } from '../overlays.tsx';
import { Card, Empty, HealthBadge, Loaded, SourceLines, Time } from '../parts.tsx';
import { linkTo, type Params, replaceParams } from '../route.ts';

const ERROR_HANDLER = /^error-handler$|exception-strategy$/;
/** These only hold lanes, and say nothing themselves. */
const WRAPPER = /^(error-handler|choice-exception-strategy|batch:process-records)$/;

export function Flows({ params }: { params: Params }): VNode {
  const live = useLive<FlowView[]>('flows');
  const wanted = params.flow ?? '';
  const chosen = live.data
    ?.flatMap(({ root }) => descendantsOf(root))
    .find(({ id }) => String(id) === params.node);
  const cards = (flows: FlowView[]): VNode | VNode[] => {
    const matching = flows.filter(({ name }) => name.toLowerCase().includes(wanted.toLowerCase()));
    if (matching.length === 0) {
      return <Empty icon="flow" title={wanted ? 'No flow has such a name' : 'The app has no flows'} />;
    }
    return matching.map((flow) => <FlowCard key={flow.name} flow={flow} />);
  };
  return (
    <>
      <input
        type="search"
        aria-label="Find a flow"
        placeholder="Find a flow  ( / )"
        value={wanted}
        onInput={(event) => replaceParams({ flow: event.currentTarget.value || undefined })}
      />
      <Loaded live={live}>{cards}</Loaded>
      {chosen && <NodeDetails key={chosen.id} node={chosen} />}
    </>
  );
}

function descendantsOf(node: DiagramNode): DiagramNode[] {
  return [node, ...node.children.flatMap(descendantsOf)];
}

function FlowCard({ flow: { name, root, health, location } }: { flow: FlowView }): VNode {
  const title = (
    <>
      {name} {health ? <HealthBadge health={health} /> : <span class="muted">{root.element}</span>}
    </>
  );
  const place = (
    <code class="muted">
      {location.file.split('/').at(-1)}:{location.line}
    </code>
  );
  return (
    <Card title={title} aside={place}>
      <div class="diagram">
        <Contents nodes={root.children} runs={root.measures} />
      </div>
    </Card>
  );
}

/** `runs` are the measures of the whole flow, which its source shows. */
function Contents({ nodes, runs }: { nodes: readonly DiagramNode[]; runs: Measures | undefined }): VNode {
  const parts = nodes.flatMap((node) => (WRAPPER.test(node.element) ? node.children : node));
  const steps = parts.filter(isInSequence);
  const lanes = parts.filter((node) => !isInSequence(node));
  return (
    <>
      {steps.length > 0 && (
        <ol class="chain">
          {steps.map((node) => (
            <li key={node.id}>
              {node.kind === 'lane' ? <Lane node={node} runs={runs} /> : <Step node={node} runs={runs} />}
            </li>
          ))}
        </ol>
      )}
      {lanes.map((node) => (
        <Lane key={node.id} node={node} runs={runs} />
      ))}
    </>
  );
}

/** The phases of a batch job follow each other. Other lanes are alternatives. */
function isInSequence({ kind, element }: DiagramNode): boolean {
  return kind !== 'lane' || element.startsWith('batch:');
}

function Lane({ node, runs }: { node: DiagramNode; runs: Measures | undefined }): VNode {
  const { element, detail, children } = node;
  const handlesErrors = ERROR_HANDLER.test(element) || element.startsWith('on-error');
  return (
    <div class={handlesErrors ? 'lane handler' : 'lane'}>
      <p class="lane-title">
        {element} <code>{detail}</code>
      </p>
      <Contents nodes={children} runs={runs} />
    </div>
  );
}

function Step({ node, runs }: { node: DiagramNode; runs: Measures | undefined }): VNode {
  const { id, kind, element, label, detail, children } = node;
  const measures = kind === 'source' ? runs : node.measures;
  const classes = [
    'node',
    kind === 'source' && 'entry',
    measures?.errors && 'erring',
    measures?.inFlight && 'working',
    measures?.calls === 0 && 'unused',
  ];
  const card = (
    <button
      type="button"
      class={classes.filter(Boolean).join(' ')}
      data-stop
      onClick={() => replaceParams({ node: String(id) })}
    >
      <span class="named">
        <ElementIcon element={element} />
        <span>
          <strong class="clipped">{label ?? element}</strong>
          <small class="clipped">{label ? element : detail}</small>
        </span>
      </span>
      {measures && <Figures measures={measures} noun={kind === 'source' ? 'run' : 'call'} />}
    </button>
  );
  if (children.length === 0) return card;
  return (
    <div class="scope">
      {card}
      <Contents nodes={children} runs={runs} />
    </div>
  );
}

function Figures({ measures: { calls, errors, meanMs }, noun }: { measures: Measures; noun: string }): VNode {
  return (
    <span class="figures">
      <span>{calls < 10_000 ? counted(calls, noun) : `${compact(calls)} ${noun}s`}</span>
      {errors > 0 && <span class="wrong">{compact(errors)} failed</span>}
      {calls > 0 && <span>{duration(meanMs)}</span>}
    </span>
  );
}

function NodeDetails({ node: { id, element, label, measures } }: { node: DiagramNode }): VNode {
  const live = useLive<ProcessorView>('processor', { id: String(id) });
  const facts = measures && {
    Calls: grouped(measures.calls),
    Errors: grouped(measures.errors),
    'In flight': grouped(measures.inFlight),
    'Mean time': duration(measures.meanMs),
  };
  return (
    <Drawer
      title={label ? `${label} (${element})` : element}
      onClose={() => replaceParams({ node: undefined })}
    >
      <dl class="facts">
        {Object.entries(facts ?? {}).map(([name, value]) => (
          <div key={name}>
            <dt>{name}</dt>
            <dd>{value}</dd>
          </div>
        ))}
      </dl>
      <Loaded live={live}>
        {({ excerpt, lastError, callee }) => (
          <>
            {lastError && (
              <p class="banner bad">
                <strong>
                  Last error, <Time at={lastError.at} />.
                </strong>{' '}
                {lastError.text}
              </p>
            )}
            <SourceLines excerpt={excerpt} />
            {callee && <a href={linkTo('flows', { flow: callee })}>Go to {callee}</a>}
          </>
        )}
      </Loaded>
    </Drawer>
  );
}
