import { expect, it } from 'vitest';
import { eventually } from '../polling/rig.ts';
import { hinny, projectFolder, spawnHinny } from '../support/app.ts';

const READ_AND_MOVE = `
  <scheduler><scheduling-strategy><fixed-frequency frequency="1" timeUnit="HOURS"/></scheduling-strategy></scheduler>
  <os:retrieve key="mark" target="from"><os:default-value>#[0]</os:default-value></os:retrieve>
  <os:store key="mark"><os:value>#[vars.from + 10]</os:value></os:store>`;
const STALL = `<until-successful maxRetries="1" millisBetweenRetries="60000">
  <validation:is-false expression="#[p('stall') == 'yes']"/></until-successful>`;

const report = (name) => `<logger message="#['${name} has $(payload)']"/>`;
const job = (name, body = '') => `<set-payload value="#[[vars.from]]"/><batch:job jobName="${name}">
  <batch:process-records><batch:step name="step">${body}${report(name)}</batch:step></batch:process-records>
  </batch:job>`;
const sync = (work, others = '') => `<flow name="sync">${READ_AND_MOVE}${work}</flow>${others}`;
const call = (name) => `<flow-ref name="${name}"/>`;
const subFlow = (name, body) => `<sub-flow name="${name}">${body}</sub-flow>`;
const SECOND = STALL + job('second');

/** Kills the first run when it has printed `sign` and has stalled, and gives what the next run prints. */
async function afterKill(folder, sign = 'first has 0') {
  const { child, output, exited } = spawnHinny(['run', folder, '-D', 'stall=yes']);
  await eventually(() => {
    expect(output.stdout).toContain(sign);
    expect(output.stdout + output.stderr).toContain('Attempt 1 failed');
  });
  child.kill('SIGKILL');
  await exited;
  return (await hinny(['run', folder, '--once', '-D', 'stall=no'])).stdout;
}

it.each([
  [
    'a job in another sub-flow',
    sync(call('a') + call('b'), subFlow('a', job('first')) + subFlow('b', SECOND)),
  ],
  ['plain processors', sync(`${job('first') + STALL}<set-payload value="#[vars.from]"/>${report('second')}`)],
  [
    'the next item of a loop',
    sync(
      `<foreach collection="#[['a', 'b']]">${call('#[payload]')}</foreach>`,
      subFlow('a', job('first')) + subFlow('b', SECOND),
    ),
  ],
  [
    'a parallel route',
    sync(`<scatter-gather><route>${job('first')}</route><route>${SECOND}</route></scatter-gather>`),
  ],
  ['an async scope', sync(`<async><async>${SECOND}</async></async>${job('first')}`)],
])('kill -9 after the first load leaves the window for %s', async (_, body) => {
  expect(await afterKill(projectFolder(body))).toContain('second has 0');
});

it('kill -9 in a job that is the last work of its run does not load it again', async () => {
  const printed = await afterKill(projectFolder(sync(call('a'), subFlow('a', job('first', STALL)))), '');
  expect(printed.match(/first has \d+/g)).toEqual(['first has 0', 'first has 10']);
});

it('kill -9 between two jobs of Mule 3 leaves the window for the second', async () => {
  const oldJob = (name) => `<batch:job name="${name}"><batch:process-records><batch:step name="step">
    <logger message="${name} has #[payload]"/></batch:step></batch:process-records></batch:job>`;
  const load = (name) => `<set-payload value="#[[flowVars.from]]"/><batch:execute name="${name}"/>`;
  const body = `<objectstore:config name="store"/>${oldJob('first')}${oldJob('second')}
    <flow name="sync"><poll frequency="3600000">
      <objectstore:retrieve config-ref="store" key="mark" defaultValue-ref="#[0]"/></poll>
      <set-variable variableName="from" value="#[payload]"/>
      <objectstore:store config-ref="store" key="mark" value-ref="#[payload + 10]" overwrite="true"/>
      ${load('first')}
      <until-successful synchronous="true" failureExpression="#['\${stall}' == 'yes']"><logger/></until-successful>
      ${load('second')}
    </flow>`;
  expect(await afterKill(projectFolder(body, { mule: 3 }))).toContain('second has 0');
});
