package io.kbguard.cli.serve;

import io.kbguard.cluster.audit.AuditSettings;
import java.time.Duration;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options of {@code serve} that set the audit. */
public final class AuditOptions {
  public static final String GRACE =
      "How long a pod may take to start, or a scale to end, before that is a finding. Default: 5m.";

  @Option(
      names = "--audit-every",
      paramLabel = "TIME",
      description = "How often the elected replica audits the cluster; 0 for never. Default: 5m.")
  private @Nullable Duration period;

  @Option(names = "--audit-grace", paramLabel = "TIME", description = GRACE)
  private @Nullable Duration grace;

  public AuditSettings settings() {
    return new AuditSettings(
        Objects.requireNonNullElse(period, AuditSettings.DEFAULT.period()),
        Objects.requireNonNullElse(grace, AuditSettings.DEFAULT.grace()));
  }
}
