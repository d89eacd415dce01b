<?xml version="1.0" encoding="UTF-8"?>
<!-- Broadcasts each new row of a table on a topic. One subscriber works in a transaction; the other only looks on. -->
<mule xmlns="http://www.mulesoft.org/schema/mule/core"
      xmlns:db="http://www.mulesoft.org/schema/mule/db"
      xmlns:jms="http://www.mulesoft.org/schema/mule/jms">

  <configuration-properties file="config.properties"/>

  <db:config name="Database">
    <db:generic-connection url="${db.url}"/>
  </db:config>

  <jms:config name="Broker">
    <jms:active-mq-connection clientId="table-to-topic">
      <jms:factory-configuration brokerUrl="${jms.url}" maxRedelivery="2" initialRedeliveryDelay="100" redeliveryDelay="100"/>
    </jms:active-mq-connection>
  </jms:config>

  <flow name="broadcast-orders">
    <db:listener config-ref="Database" table="orders" watermarkColumn="id" idColumn="id">
      <scheduling-strategy>
        <fixed-frequency frequency="5" timeUnit="SECONDS"/>
      </scheduling-strategy>
    </db:listener>
    <jms:publish config-ref="Broker" destination="orders" destinationType="TOPIC">
      <jms:message>
        <jms:body>#[output application/json --- payload]</jms:body>
        <jms:properties>#[{country: payload.country}]</jms:properties>
      </jms:message>
    </jms:publish>
  </flow>

  <!-- An order is taken, and its shipment is sent, together or not at all. -->
  <flow name="accept-orders">
    <jms:listener config-ref="Broker" destination="orders" transactionalAction="ALWAYS_BEGIN">
      <jms:consumer-type>
        <jms:topic-consumer durable="true" subscriptionName="shipping"/>
      </jms:consumer-type>
    </jms:listener>
    <jms:publish config-ref="Broker" destination="shipments" transactionalAction="ALWAYS_JOIN"/>
    <choice>
      <when expression="#[payload.quantity &lt; 1]">
        <raise-error type="APP:EMPTY_ORDER" description="#[output text/plain --- 'Order $(payload.id) is empty']"/>
      </when>
    </choice>
  </flow>

  <!-- A message can come twice after a crash, so the write is one that can be repeated. -->
  <flow name="ship-orders">
    <jms:listener config-ref="Broker" destination="shipments"/>
    <db:insert config-ref="Database">
      <db:sql>INSERT INTO shipments (order_id, quantity) VALUES (:id, :quantity) ON CONFLICT DO NOTHING</db:sql>
      <db:input-parameters>#[{id: payload.id, quantity: payload.quantity}]</db:input-parameters>
    </db:insert>
  </flow>

  <flow name="watch-exports">
    <jms:listener config-ref="Broker" destination="orders" selector="country &lt;&gt; 'US'">
      <jms:consumer-type>
        <jms:topic-consumer/>
      </jms:consumer-type>
    </jms:listener>
    <logger message="#[output text/plain --- 'Order $(payload.id) goes to $(payload.country)']"/>
  </flow>
</mule>
