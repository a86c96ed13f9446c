<!-- The tests cause faults on purpose; their stack traces would hide a real failure. -->
<configuration>
  <root level="OFF"/>
</configuration>
