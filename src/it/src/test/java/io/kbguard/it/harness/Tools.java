package io.kbguard.it.harness;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Finds the real programs that the tests run, and installs those that are missing. */
public final class Tools {
  /** The root of the checkout. */
  public static final Path ROOT = Path.of(System.getProperty("kbguard.root", ".")).toAbsolutePath();

  /** The launcher in the folder that the build has made. */
  public static final Path KBGUARD = launcherOf(ROOT);

  private static final Map<String, String> PACKAGES =
      Map.of(
          "kube-apiserver", "kubernetes-server=1.34",
          "kube-controller-manager", "kubernetes-server=1.34",
          "kubectl", "kubernetes-client=1.34",
          "helm", "kubernetes-helm=4",
          "etcd", "etcd",
          "etcdctl", "etcd",
          "bwrap", "bubblewrap");
  private static final Map<String, Path> FOUND = new HashMap<>();

  private Tools() {}

  /**
   * Looks on PATH, then in {@code .tools}, and last installs the program there from conda-forge.
   */
  public static synchronized Path find(String name) {
    return FOUND.computeIfAbsent(name, key -> onPath(name).orElseGet(() -> inToolsFolder(name)));
  }

  /** Returns a file of some Debian packages, which are installed if need be. */
  public static synchronized Path fromDebian(String file, String... packages) {
    if (!Files.exists(Path.of(file))) {
      System.err.println("Installing " + String.join(" ", packages) + " with apt-get");
      Program.of("apt-get", "update", "-q").run().orFail();
      Program.of("apt-get", "install", "-qy", "--no-install-recommends")
          .with((Object[]) packages)
          .env("DEBIAN_FRONTEND", "noninteractive")
          .limit(Duration.ofMinutes(15))
          .run()
          .orFail();
    }
    return Path.of(file);
  }

  /**
   * Returns a folder with the files of a Debian package that would start a service if installed.
   */
  public static synchronized Path unpackedFromDebian(String name) {
    Path folder = ROOT.resolve(".tools").resolve("debian-" + name);
    if (!Files.exists(folder)) {
      Program.of("sh", "-c", "apt-get download \"$0\" && dpkg -x ./*.deb \"$1\"", name, folder)
          .in(Scratch.folder("package"))
          .run()
          .orFail();
    }
    return folder;
  }

  /** Returns the launcher in the folder that the build of a checkout has made. */
  public static Path launcherOf(Path checkout) {
    return checkout.resolve("src/dist/target/home/kbguard/bin/kbguard");
  }

  /** Returns a program of the JDK that runs the tests. */
  public static Path ofJdk(String name) {
    return Path.of(System.getProperty("java.home"), "bin", name);
  }

  private static Optional<Path> onPath(String name) {
    return Arrays.stream(System.getenv().getOrDefault("PATH", "").split(File.pathSeparator))
        .map(folder -> Path.of(folder, name).toAbsolutePath())
        .filter(file -> Files.isRegularFile(file) && Files.isExecutable(file) && fits(name, file))
        .findFirst();
  }

  private static boolean fits(String name, Path file) {
    return switch (name) {
      case "helm" -> Program.of(file, "version", "--short").run().out().startsWith("v4.");
      case "kubectl" -> !isDispatcher(file);
      default -> true;
    };
  }

  /** gcloud's kubectl only picks one of the versions that lie beside it, by asking a cluster. */
  private static boolean isDispatcher(Path kubectl) {
    try (Stream<Path> siblings = Files.list(kubectl.toRealPath().getParent())) {
      return siblings.anyMatch(file -> file.getFileName().toString().startsWith("kubectl.1."));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static Path inToolsFolder(String name) {
    String spec = PACKAGES.get(name);
    if (spec == null) {
      throw new IllegalStateException("The end-to-end tests need " + name + " on PATH.");
    }
    return fromCondaForge(name, spec);
  }

  /**
   * Returns a program of some conda-forge packages, which are installed in {@code .tools} if need
   * be.
   */
  public static synchronized Path fromCondaForge(String name, String... packages) {
    String spec = String.join(" ", packages);
    Path prefix = ROOT.resolve(".tools").resolve(packages[0].split("=")[0]);
    Path file = prefix.resolve("bin").resolve(name);
    if (!Files.isExecutable(file)) {
      Path micromamba =
          onPath("micromamba")
              .orElseThrow(
                  () ->
                      new IllegalStateException(
                          ("The end-to-end tests need %s (conda-forge: %s). Put it on PATH, or"
                                  + " install micromamba so that the tests can fetch it.")
                              .formatted(name, spec)));
      System.err.println("Installing " + spec + " from conda-forge into " + prefix);
      Program.of(micromamba, "create", "-y", "-q", "-p", prefix, "-c", "conda-forge")
          .with((Object[]) packages)
          .limit(Duration.ofMinutes(15))
          .run()
          .orFail();
    }
    return file;
  }
}
