package io.kbguard.engines.mysql;

import io.kbguard.rules.engine.EngineTerm;
import io.kbguard.rules.engine.EngineVocabulary;
import java.util.Map;

/** The words of MySQL and MariaDB, with Galera and Group Replication. */
public final class MySqlVocabulary implements EngineVocabulary {
  @Override
  public Map<EngineTerm, String> terms() {
    return Map.of(
        EngineTerm.FOUNDS_CLUSTER,
        String.join(
            "|",
            "--wsrep[-_]new[-_]cluster(?![\\w-]|=false)",
            "\\bgalera_new_cluster\\b",
            "wsrep[-_]cluster[-_]address(?= *+= *+[\"']?gcomm://[\"']?( |$))",
            "group[-_]replication[-_]bootstrap[-_]group(?= *+= *+(on|1|true)\\b)"),
        EngineTerm.PROGRAM_PREFIX,
        "mysqld?|mariadb|galera",
        EngineTerm.BASH_IMAGE,
        "mysql|percona|xtrabackup",
        EngineTerm.POSIX_IMAGE,
        "mariadb");
  }
}
