package io.kbguard.rules.backup;

import io.kbguard.rules.FindingCollector;
import io.kbguard.rules.tree.Node;
import java.util.List;
import java.util.regex.Pattern;

/** Checks the form of the times in a schedule, which the CRDs leave free. */
final class Schedules {
  private static final Pattern CRON =
      Pattern.compile(
          "\\s*+((CRON_)?TZ=\\S++\\s++)?(@[a-z]++( \\S++)?|([\\w*?,/-]++(\\s++|$)){5})");
  private static final Pattern PERIOD = Pattern.compile("([0-9]++(y|mo|w|d|h|m))++");

  private Schedules() {}

  static void check(Node schedule, FindingCollector findings) {
    for (Node cron :
        List.of(schedule.get("cronExpression"), schedule.get("incrementalCronExpression"))) {
      if (cron.hasText() && !CRON.matcher(cron.text()).matches()) {
        findings
            .error(
                cron,
                "`%s` is `%s`, which is not a cron expression of five fields",
                cron.key(),
                cron.text())
            .effect("the API server rejects the CronJob, so no backup is taken")
            .help(
                "write the minute, the hour, the day, the month and the weekday, as in `0 18 * *"
                    + " *`");
      }
    }
    Node period = schedule.get("retentionPeriod");
    if (period.hasText() && !PERIOD.matcher(period.text().strip()).matches()) {
      findings
          .error(period, "`retentionPeriod` is `%s`, which KubeBlocks cannot read", period.text())
          .effect("the backup fails")
          .help("write numbers with the units `y`, `mo`, `w`, `d`, `h` or `m`, as in `7d`");
    }
  }
}
