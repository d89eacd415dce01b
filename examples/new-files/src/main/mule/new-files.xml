<?xml version="1.0" encoding="UTF-8"?>
<mule xmlns="http://www.mulesoft.org/schema/mule/core"
      xmlns:file="http://www.mulesoft.org/schema/mule/file">

  <file:config name="Folders">
    <file:connection workingDir="."/>
  </file:config>

  <flow name="readAccounts">
    <file:listener config-ref="Folders" directory="input" moveToDirectory="output"
                   renameTo="#[attributes.fileName ++ '.backup']">
      <scheduling-strategy>
        <fixed-frequency frequency="1" timeUnit="SECONDS"/>
      </scheduling-strategy>
      <file:matcher filenamePattern="*.csv"/>
    </file:listener>

    <logger message="#[attributes.fileName] holds #[payload.name joinBy ' and ']"/>
  </flow>
</mule>
