import { expect, test } from 'vitest';
import { hinny, projectFolder } from '../support/app.ts';

const PASSWORD = 'Opal"Heron\\9 &x';

test('a password that a flow puts in its data reaches no output but the raw payload', async () => {
  const folder = projectFolder(`<flow name="main">
    <scheduler><scheduling-strategy><fixed-frequency/></scheduling-strategy></scheduler>
    <set-variable variableName="login" value="#[output application/json --- {with: p('db.password')}]"/>
    <logger message="#[vars.login]"/>
    <os:retrieve key="api_key" target="old"><os:default-value>none</os:default-value></os:retrieve>
    <os:store key="api_key"><os:value>#[p('db.password')]</os:value></os:store>
    <set-payload value="#[[{id: 7, note: 'by ' ++ p('db.password')}]]"/>
    <batch:job jobName="job"><batch:process-records><batch:step name="step">
      <logger message="#[payload.note as Number]"/>
    </batch:step></batch:process-records></batch:job>
  </flow>`);
  const outputs = [await hinny(['run', folder, '--once', '-D', `db.password=${PASSWORD}`])];
  for (const command of [
    'failed show --all',
    'failed show --all --json',
    'store list',
    'watermark list',
    'status',
  ]) {
    outputs.push(await hinny([...command.split(' '), folder]));
  }
  for (const { stdout, stderr } of outputs) {
    expect(stdout).toContain('****');
    expect(stdout + stderr).not.toContain('Heron');
  }
  const [{ id }] = JSON.parse(outputs[2].stdout);
  const raw = await hinny(['failed', 'show', folder, id, '--payload']);
  expect(JSON.parse(raw.stdout)).toEqual({ id: 7, note: `by ${PASSWORD}` });
}, 60_000);

test('an excerpt hides the value of a property that is named as a password', async () => {
  const folder = projectFolder('<global-property name="db.password" value="OpalHeron" typo="1"/>');
  const { status, stdout, stderr } = await hinny(['check', folder]);
  expect([status, stdout + stderr]).toEqual([1, expect.stringContaining('value="*********"')]);
}, 60_000);
