package io.kbguard.rules.pod;

import com.google.common.base.Splitter;
import java.util.List;
import java.util.stream.Stream;

/**
 * The kinds of command that an ActionSet or an OpsDefinition runs, and what KubeBlocks gives each.
 */
public enum JobStage {
  /** A job of a backup. It inherits the environment of its target's first container. */
  BACKUP,
  /** The job that runs before a backup's files are deleted. */
  PRE_DELETE,
  /** The job that fills a volume, while there is no pod yet. */
  PREPARE_DATA,
  /** A job of a restore that runs beside the new pods, and inherits as a backup does. */
  POST_READY,
  /** A container of an operation's workload. */
  OPERATION,
  /** A command that {@code kubectl exec} runs in a container of the target pod. */
  EXEC;

  /** The variables that hold the account of a backup's target. */
  public static final List<String> BACKUP_ACCOUNT = List.of("DP_DB_USER", "DP_DB_PASSWORD");

  /** The variables that hold the account of an operation's {@code componentInfos}. */
  public static final List<String> OPERATION_ACCOUNT =
      List.of("KB_ACCOUNT_USERNAME", "KB_ACCOUNT_PASSWORD");

  private static final String REPOSITORY =
      "DP_BACKUP_NAME DP_BACKUP_BASE_PATH DP_DATASAFED_BIN_PATH ";
  private static final String ADDRESS = "DP_DB_HOST DP_DB_PORT ";
  private static final String ANCESTRY =
      "DP_BACKUP_ROOT_PATH DP_TARGET_RELATIVE_PATH DP_BASE_BACKUP_NAME ";
  private static final String RESTORE =
      REPOSITORY
          + ANCESTRY
          + "DP_ANCESTOR_INCREMENTAL_BACKUP_NAMES DP_BACKUP_STOP_TIME DP_RESTORE_TIME"
          + " DP_RESTORE_TIMESTAMP DP_BASE_BACKUP_START_TIME DP_BASE_BACKUP_START_TIMESTAMP"
          + " DP_BASE_BACKUP_STOP_TIME DP_BASE_BACKUP_STOP_TIMESTAMP ";

  /** Returns the variables that KubeBlocks sets, apart from an account. */
  public List<String> variables(String backupType) {
    String names =
        switch (this) {
          case BACKUP ->
              REPOSITORY
                  + ADDRESS
                  + "DP_TARGET_POD_NAME DP_TARGET_POD_ROLE DP_BACKUP_INFO_FILE DP_TTL"
                  + " KB_CLUSTER_UID KB_CLUSTER_NAME KB_COMP_NAME KB_NAMESPACE "
                  + switch (backupType) {
                    case "Full", "Selective", "" -> "";
                    case "Continuous" -> "DP_ARCHIVE_INTERVAL DP_TTL_SECONDS";
                    default -> ANCESTRY + "DP_PARENT_BACKUP_NAME";
                  };
          case PRE_DELETE -> REPOSITORY + ADDRESS;
          case PREPARE_DATA -> RESTORE;
          case POST_READY -> RESTORE + ADDRESS;
          case OPERATION ->
              "KB_OPS_NAME KB_OPS_NAMESPACE KB_CLUSTER_NAME KB_COMP_NAME KB_CLUSTER_COMP_NAME"
                  + " KB_COMP_REPLICAS KB_COMP_HEADLESS_SVC_NAME";
          case EXEC -> "";
        };
    return Splitter.on(' ').omitEmptyStrings().splitToList(names);
  }

  /** Whether KubeBlocks sets a variable of this name for any job at all. */
  public static boolean isBuiltIn(String name) {
    return BACKUP_ACCOUNT.contains(name)
        || OPERATION_ACCOUNT.contains(name)
        || Stream.of(values())
            .anyMatch(
                stage ->
                    stage.variables("Incremental").contains(name)
                        || stage.variables("Continuous").contains(name));
  }

  /** Whether it gets the backup repository, through the program {@code datasafed}. */
  public boolean hasRepository() {
    return this != OPERATION && this != EXEC;
  }
}
