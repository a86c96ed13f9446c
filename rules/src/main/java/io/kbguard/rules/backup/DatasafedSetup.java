package io.kbguard.rules.backup;

import io.kbguard.rules.FindingCollector;
import io.kbguard.rules.Rule;
import io.kbguard.rules.Severity;
import io.kbguard.rules.model.Addon;
import io.kbguard.rules.model.Resource;
import io.kbguard.rules.pod.EntryPoint;
import io.kbguard.rules.pod.Job;
import io.kbguard.rules.pod.ScriptFindings;
import io.kbguard.rules.shell.trace.Trace;
import java.util.Set;
import java.util.regex.Pattern;

/** A job that calls {@code datasafed} before it has said where the program and the backup are. */
public final class DatasafedSetup implements Rule {
  private static final String BASE_PATH = "DATASAFED_BACKEND_BASE_PATH";
  private static final String PROGRAM_FOLDER = "DP_DATASAFED_BIN_PATH";
  private static final Set<String> TAKES_A_PATH =
      Set.of("push", "pull", "list", "stat", "rm", "rmdir", "mkdir");
  private static final Pattern EXPORTS_UNSEEN =
      Pattern.compile("set -[a-z]*a|allexport|(export \"|env .{0,200})" + BASE_PATH);

  @Override
  public String id() {
    return "datasafed-setup";
  }

  @Override
  public void check(Resource resource, Addon addon, FindingCollector findings) {
    for (Job job : Job.in(resource, addon)) {
      if (!job.entry().trace().blind()) {
        Datasafed.in(job)
            .filter(call -> TAKES_A_PATH.contains(call.verb()) && lacksBasePath(call, job.entry()))
            .findFirst()
            .ifPresent(
                call ->
                    ScriptFindings.at(
                            findings,
                            Severity.WARNING,
                            call.step().place(),
                            "%s runs `datasafed %s` before it has exported `%s`",
                            ScriptFindings.script(job.entry(), call.step().place()),
                            call.verb(),
                            BASE_PATH)
                        .effect(
                            "the path counts from the root of the repository, and not from this"
                                + " backup's folder, so a restore does not find the backup's files")
                        .help("first run `export " + BASE_PATH + "=\"$DP_BACKUP_BASE_PATH\"`"));
        Datasafed.in(job)
            .filter(call -> call.step().words().get(0).equals("datasafed"))
            .findFirst()
            .filter(call -> !mayBeOnPath(job.entry()))
            .ifPresent(
                call ->
                    ScriptFindings.at(
                            findings,
                            Severity.WARNING,
                            call.step().place(),
                            "%s runs `datasafed`, but never puts `%s` on its `PATH`",
                            ScriptFindings.script(job.entry(), call.step().place()),
                            PROGRAM_FOLDER)
                        .effect(
                            "unless the image has that program, the shell prints \"command not"
                                + " found\"")
                        .help("first run `export PATH=\"$PATH:$" + PROGRAM_FOLDER + "\"`"));
      }
    }
  }

  private static boolean lacksBasePath(Datasafed call, EntryPoint entry) {
    Trace trace = entry.trace();
    String text = call.step().text();
    Integer exported = trace.exports().get(BASE_PATH);
    return (exported == null || trace.steps().subList(0, exported).contains(call.step()))
        && !text.contains("DP_BACKUP_BASE_PATH")
        && !text.contains("DP_BACKUP_ROOT_PATH")
        && !entry.context().environment().containsKey(BASE_PATH)
        && trace.runs().stream()
            .noneMatch(run -> EXPORTS_UNSEEN.matcher(run.holder().text()).find());
  }

  private static boolean mayBeOnPath(EntryPoint entry) {
    return entry.context().environment().containsKey("PATH")
        || entry.trace().runs().stream()
            .map(run -> run.holder().text())
            .anyMatch(text -> text.contains(PROGRAM_FOLDER) || text.contains("/bin/datasafed"));
  }
}
