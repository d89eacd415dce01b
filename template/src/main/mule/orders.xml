<?xml version="1.0" encoding="UTF-8"?>
<mule xmlns="http://www.mulesoft.org/schema/mule/core"
      xmlns:ee="http://www.mulesoft.org/schema/mule/ee/core"
      xmlns:file="http://www.mulesoft.org/schema/mule/file">

  <configuration-properties file="config.yaml"/>

  <flow name="convertOrders">
    <file:listener directory="${inbox}" watermarkMode="MODIFIED_TIMESTAMP">
      <scheduling-strategy>
        <fixed-frequency frequency="2" timeUnit="SECONDS"/>
      </scheduling-strategy>
      <file:matcher filenamePattern="*.csv"/>
    </file:listener>

    <set-variable variableName="name" value="#[attributes.fileName replace /\.csv$/ with '.json']"/>
    <flow-ref name="toInvoices"/>
    <file:write path="#[p('outbox') ++ '/' ++ vars.name]"/>
    <logger message="Wrote #[sizeOf(payload)] invoices to #[vars.name]"/>
  </flow>

  <sub-flow name="toInvoices">
    <ee:transform>
      <ee:message>
        <ee:set-payload><![CDATA[%dw 2.0
output application/json
---
payload map (order) -> {
  orderId: order.id as Number,
  customer: order.customer,
  total: order.quantity * order.price
}]]></ee:set-payload>
      </ee:message>
    </ee:transform>
  </sub-flow>
</mule>
