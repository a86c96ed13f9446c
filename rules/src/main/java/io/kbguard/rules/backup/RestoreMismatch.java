package io.kbguard.rules.backup;

import io.kbguard.rules.FindingCollector;
import io.kbguard.rules.NameHints;
import io.kbguard.rules.Rule;
import io.kbguard.rules.Severity;
import io.kbguard.rules.model.Addon;
import io.kbguard.rules.model.Resource;
import io.kbguard.rules.pod.Job;
import io.kbguard.rules.pod.JobStage;
import io.kbguard.rules.pod.ScriptFindings;
import java.util.List;
import java.util.regex.Pattern;

/** A restore that does not read what the backup of its own ActionSet writes. */
public final class RestoreMismatch implements Rule {
  private static final Pattern COMPRESSOR =
      Pattern.compile(
          "(?<![\\w.-])(un)?(zstd|gzip|gunzip|pigz|lz4|xz|zcat|zstdcat)(?![\\w-])|\\btar"
              + " +-?[a-y]*z|--(gzip|zstd)");

  @Override
  public String id() {
    return "restore-mismatch";
  }

  @Override
  public void check(Resource resource, Addon addon, FindingCollector findings) {
    List<Job> jobs = Job.in(resource, addon);
    List<Datasafed> pushes =
        jobs.stream()
            .filter(job -> job.stage() == JobStage.BACKUP)
            .flatMap(Datasafed::in)
            .filter(Datasafed::pushes)
            .toList();
    List<Datasafed> pulls =
        jobs.stream()
            .filter(
                job -> job.stage() == JobStage.PREPARE_DATA || job.stage() == JobStage.POST_READY)
            .flatMap(Datasafed::in)
            .filter(Datasafed::pulls)
            .toList();
    if (pushes.isEmpty() || jobs.stream().anyMatch(job -> job.entry().trace().blind())) {
      return;
    }
    List<String> written = pushes.stream().map(Datasafed::remotePath).distinct().toList();
    // A restore may also try the names that earlier versions of the addon wrote.
    boolean findsNothing =
        pulls.stream()
            .allMatch(pull -> pull.hasFixedPath() && !written.contains(pull.remotePath()));
    boolean allKnown = pushes.stream().allMatch(Datasafed::hasFixedPath);
    for (Datasafed pull : pulls) {
      if (allKnown
          && pull.hasFixedPath()
          && !written.contains(pull.remotePath())
          && (pull.step().reachability().isCertain()
              ? pull.step().failureEffect().blocks() || findsNothing
              : findsNothing && pull.equals(pulls.get(0)))) {
        ScriptFindings.at(
                findings,
                Severity.WARNING,
                pull.step().place(),
                "the restore pulls `%s`, but the backup pushes only %s",
                pull.remotePath(),
                NameHints.quoted(written))
            .effect("the restore finds no such file")
            .help("use one name in both scripts");
      }
      List<Datasafed> sources =
          pushes.stream()
              .filter(push -> pull.hasFixedPath() && push.remotePath().equals(pull.remotePath()))
              .toList();
      if (!sources.isEmpty()
          && sources.stream().allMatch(push -> differsInCompression(push, pull))) {
        ScriptFindings.at(
                findings,
                Severity.WARNING,
                pull.step().place(),
                "the restore pulls `%s` %s `-d`, but the backup pushes it %s `-z`",
                pull.remotePath(),
                pull.converts() ? "with" : "without",
                pull.converts() ? "without" : "with")
            .effect("the restore cannot read the file")
            .help("give `-z` and `-d` the same algorithm, or leave out both");
      }
    }
  }

  /** The side that leaves the work to no flag may have another program do it. */
  private static boolean differsInCompression(Datasafed push, Datasafed pull) {
    Datasafed plain = push.converts() ? pull : push;
    return push.converts() != pull.converts()
        && !COMPRESSOR.matcher(plain.step().place().node().text()).find();
  }
}
