// What the messaging scenarios share: polled rows go onto a queue, and its listener writes them to the target.
import { DATABASE, OFTEN } from './mule4-job.mjs';
import { BAD_EVERY } from './target.mjs';

export const CONSUMERS = 8;
/** The rows that a poller has in hand, the messages being worked on, and those whose ack is on its way. */
export const IN_FLIGHT = 2 * (16 + CONSUMERS);

export const REJECT = `<db:insert config-ref="db">
  <db:sql>INSERT INTO rejects VALUES (:n)</db:sql><db:input-parameters>#[{n: payload.n}]</db:input-parameters>
</db:insert>`;

/**
 * A bad message fails, after `onBad` if that is given. Each attempt to publish has an id of its own, so that
 * the checker can tell a row that was sent twice from a message that was delivered twice.
 */
export function messageFlows({ publish, listener, onBad = '' }) {
  return `${DATABASE}
<flow name="send">
  <db:listener config-ref="db" table="source" watermarkColumn="n" idColumn="n">${OFTEN}</db:listener>
  <set-payload value="#[output application/json --- {n: payload.n, padding: payload.padding, copy: uuid(), loadedIn: \${life}}]"/>
  ${publish}
</flow>
<flow name="receive">
  ${listener}
  <choice><when expression="#[(payload.n mod ${BAD_EVERY}) == 0]">${onBad}<raise-error type="APP:BAD"/></when></choice>
  <db:insert config-ref="db">
    <db:sql>INSERT INTO target (n, life, instance, loaded_in) VALUES (:n, \${life}, :instance, :loadedIn)</db:sql>
    <db:input-parameters>#[{n: payload.n, instance: payload.copy, loadedIn: payload.loadedIn}]</db:input-parameters>
  </db:insert>
</flow>`;
}
