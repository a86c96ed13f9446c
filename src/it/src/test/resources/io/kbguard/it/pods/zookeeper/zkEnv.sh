# Sourced by the other scripts, and by addons' probes.
ZOOCFGDIR=${ZOOCFGDIR:-/opt/bitnami/zookeeper/conf}
if [ -f "$ZOOCFGDIR/zookeeper-env.sh" ]; then
  . "$ZOOCFGDIR/zookeeper-env.sh"
fi
CLASSPATH="$ZOOCFGDIR:/opt/bitnami/zookeeper/lib/*"

# These come last on the command line, so that many servers fit on a small machine.
SMALL_JVM="-Dlogback.statusListenerClass=ch.qos.logback.core.status.NopStatusListener
  -XX:-UseG1GC -XX:+UseSerialGC -XX:TieredStopAtLevel=1 -XX:-UsePerfData -Xms24m -Xmx96m
  -Djava.security.properties=/opt/bitnami/zookeeper/java.security -Djava.net.preferIPv4Stack=true
  -Dzookeeper.preAllocSize=1024 -Dzookeeper.forceSync=no -Dzookeeper.admin.enableServer=false"
