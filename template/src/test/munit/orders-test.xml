<?xml version="1.0" encoding="UTF-8"?>
<mule xmlns="http://www.mulesoft.org/schema/mule/core"
      xmlns:munit="http://www.mulesoft.org/schema/mule/munit"
      xmlns:munit-tools="http://www.mulesoft.org/schema/mule/munit-tools">

  <munit:config name="orders-test.xml"/>

  <munit:test name="the-total-is-exact">
    <munit:execution>
      <munit:set-event>
        <munit:payload value="#[[{ id: '1', customer: 'Acme', quantity: '3', price: '0.10' }]]"/>
      </munit:set-event>
      <flow-ref name="toInvoices"/>
    </munit:execution>
    <munit:validation>
      <munit-tools:assert-that expression="#[payload[0].total]" is="#[MunitTools::equalTo(0.3)]"/>
    </munit:validation>
  </munit:test>
</mule>
