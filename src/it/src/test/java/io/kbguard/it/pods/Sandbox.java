package io.kbguard.it.pods;

import io.fabric8.kubernetes.api.model.Container;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodSecurityContext;
import io.fabric8.kubernetes.api.model.SecurityContext;
import io.fabric8.kubernetes.api.model.VolumeMount;
import io.kbguard.it.harness.Result;
import io.kbguard.it.harness.Tools;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** One run of a container: a process tree with its own root, host name and process ids. */
final class Sandbox {
  private static final List<String> SYSTEM = List.of("/usr", "/bin", "/sbin", "/lib", "/lib64");
  private static final Pattern SHARED_SETTINGS =
      Pattern.compile("alternatives|java.*|ld\\.so\\..*|ssl|passwd|group");

  private final Path folder;
  private final Map<String, String> env = new HashMap<>();
  private final List<String> becomeUser;
  private final Process process;

  /** What the containers of a pod have in common. */
  record Shared(Sources sources, Volumes volumes, Network.Port port, Path hostsFolder) {}

  /** The calling thread must outlive the sandbox: its end, as the JVM's, kills every process. */
  Sandbox(Path folder, Path log, Container container, Image image, Shared shared) {
    this.folder = folder;
    Pod pod = shared.sources().pod();
    Map<String, String> declared = shared.sources().env(container);
    env.put("HOME", "/tmp");
    env.put("HOSTNAME", hostName(pod));
    env.putAll(image.env());
    env.putAll(declared);
    becomeUser = becomeUser(pod, container, image);

    List<String> command = new ArrayList<>();
    add(command, "/usr/bin/nice", "-n", Integer.getInteger("kbguard.podNiceness", 0));
    add(command, Tools.find("nsenter"), "--net=" + shared.port().file(), Tools.find("bwrap"));
    add(command, "--die-with-parent", "--unshare-pid", "--unshare-uts", "--unshare-ipc");
    add(command, "--hostname", hostName(pod), "--cap-add", "ALL");
    Host.io(() -> root(command, image, shared.hostsFolder()));
    add(
        command,
        "--bind",
        Host.write(folder.resolve("message"), "", 0666),
        container.getTerminationMessagePath());
    container.getVolumeMounts().stream()
        .sorted(Comparator.comparing(VolumeMount::getMountPath))
        .forEach(mount -> Host.io(() -> mount(command, mount, shared.volumes(), declared)));
    String workingDir = Objects.toString(container.getWorkingDir(), "/");
    add(command, "--dir", workingDir, "--chdir", workingDir);
    if (container.getSecurityContext() != null
        && Boolean.TRUE.equals(container.getSecurityContext().getReadOnlyRootFilesystem())) {
      add(command, "--remount-ro", "/");
    }
    command.addAll(becomeUser);
    if (container.getCommand().isEmpty()) {
      command.addAll(image.entrypoint());
    }
    Stream.concat(container.getCommand().stream(), container.getArgs().stream())
        .forEach(word -> command.add(Sources.expand(word, declared)));
    ProcessBuilder builder = builder(command, Map.of()).redirectErrorStream(true);
    builder
        .redirectInput(new File("/dev/null"))
        .redirectOutput(ProcessBuilder.Redirect.appendTo(log.toFile()));
    process = Host.io(builder::start);
  }

  static String hostName(Pod pod) {
    return Objects.toString(pod.getSpec().getHostname(), pod.getMetadata().getName());
  }

  private Path root(List<String> command, Image image, Path hostsFolder) throws IOException {
    Path root = Host.folder(folder.resolve("root"), 0755);
    Host.folder(root.resolve("tmp"), 01777);
    Host.write(root.resolve("etc/nsswitch.conf"), "hosts: files\n", 0644);
    Files.createSymbolicLink(root.resolve("etc/hosts"), Path.of("/run/cluster/hosts"));
    image
        .scripts()
        .forEach((path, text) -> Host.write(root.resolve(path.substring(1)), text, 0755));
    add(command, "--bind", root, "/", "--proc", "/proc", "--dev", "/dev");
    // Folders rather than links, since an addon may mount a volume over /bin.
    SYSTEM.forEach(path -> add(command, "--ro-bind-try", path, path));
    add(command, "--bind", Host.folder(root.resolve("usr/local"), 0755), "/usr/local");
    Host.folder(root.resolve("run"), 0755);
    add(command, "--ro-bind", hostsFolder, "/run/cluster");
    try (Stream<Path> settings = Files.list(Path.of("/etc"))) {
      settings
          .filter(path -> SHARED_SETTINGS.matcher(path.getFileName().toString()).matches())
          .filter(path -> !image.scripts().containsKey(path.toString()))
          .forEach(path -> add(command, "--ro-bind-try", path, path));
    }
    for (var bind : image.binds().entrySet()) {
      makeParents(bind.getKey());
      add(command, "--ro-bind", bind.getValue(), bind.getKey());
    }
    return root;
  }

  /** Bubblewrap would make these for root alone. */
  private void makeParents(String path) throws IOException {
    Files.createDirectories(folder.resolve("root" + path).getParent());
  }

  private Path mount(
      List<String> command, VolumeMount mount, Volumes volumes, Map<String, String> declared)
      throws IOException {
    Path volume = volumes.folder(mount.getName());
    String subPath =
        mount.getSubPathExpr() != null
            ? Sources.expand(mount.getSubPathExpr(), declared)
            : Objects.toString(mount.getSubPath(), "");
    Path source = volume.resolve(subPath);
    if (!subPath.isEmpty() && !Files.exists(source)) {
      Host.folder(source, (int) Files.getAttribute(volume, "unix:mode") & 07777);
    }
    makeParents(mount.getMountPath());
    boolean readOnly =
        Boolean.TRUE.equals(mount.getReadOnly()) || volumes.isReadOnly(mount.getName());
    add(command, readOnly ? "--ro-bind" : "--bind", source.toRealPath(), mount.getMountPath());
    return source;
  }

  private static List<String> becomeUser(Pod pod, Container container, Image image) {
    var own = Optional.ofNullable(container.getSecurityContext());
    var all = Optional.ofNullable(pod.getSpec().getSecurityContext());
    long user =
        own.map(SecurityContext::getRunAsUser)
            .or(() -> all.map(PodSecurityContext::getRunAsUser))
            .orElse(image.user());
    long group =
        own.map(SecurityContext::getRunAsGroup)
            .or(() -> all.map(PodSecurityContext::getRunAsGroup))
            .orElse(0L);
    if (user == 0
        && own.map(SecurityContext::getRunAsNonRoot)
            .or(() -> all.map(PodSecurityContext::getRunAsNonRoot))
            .orElse(false)) {
      throw new IllegalArgumentException(
          container.getName() + " has runAsNonRoot and would run as root");
    }
    long extra = all.map(PodSecurityContext::getFsGroup).orElse(group);
    // Root keeps what a container runtime would leave it of its power over files, unless dropped.
    boolean dropsAll =
        own.map(SecurityContext::getCapabilities)
            .map(c -> c.getDrop().contains("ALL"))
            .orElse(false);
    String kept =
        dropsAll ? "-all" : "-all,+chown,+dac_override,+fowner,+fsetid,+kill,+setgid,+setuid";
    return List.of(
        "/usr/bin/setpriv",
        "--reuid=" + user,
        "--regid=" + group,
        "--groups=" + extra,
        "--inh-caps=-all",
        "--bounding-set=" + kept,
        "--");
  }

  private ProcessBuilder builder(List<String> command, Map<String, String> extra) {
    ProcessBuilder builder = new ProcessBuilder(command);
    builder.environment().clear();
    builder.environment().putAll(env);
    builder.environment().putAll(extra);
    return builder;
  }

  private static void add(List<String> command, Object... words) {
    Arrays.stream(words).map(Object::toString).forEach(command::add);
  }

  /** The container's own first process. Bubblewrap and its reaper stand above it. */
  private Optional<ProcessHandle> main() {
    return process
        .children()
        .flatMap(ProcessHandle::children)
        .min(Comparator.comparing(ProcessHandle::pid));
  }

  Result exec(List<String> words, Map<String, String> extra, String input, Duration limit) {
    Optional<ProcessHandle> main = main();
    if (main.isEmpty()) {
      return new Result(String.join(" ", words), 126, "", "the container is not running");
    }
    List<String> command = new ArrayList<>();
    add(command, Tools.find("nsenter"), "--target", main.get().pid());
    add(command, "--mount", "--uts", "--ipc", "--net", "--pid", "--root", "--wd");
    command.addAll(becomeUser);
    command.addAll(words);
    return Host.run(builder(command, extra), input, limit);
  }

  void signal(String name) {
    Host.signal(name, process.children().flatMap(ProcessHandle::descendants));
  }

  /** Ends the reaper, and with it the process namespace. Bubblewrap exits once that is empty. */
  void kill() {
    process.children().forEach(ProcessHandle::destroyForcibly);
  }

  boolean isAlive() {
    return process.isAlive();
  }

  int exitCode() {
    return process.exitValue();
  }

  String message() {
    return Host.read(folder.resolve("message"));
  }
}
