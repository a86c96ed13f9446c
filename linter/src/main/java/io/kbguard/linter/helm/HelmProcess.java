package io.kbguard.linter.helm;

import com.google.common.base.Joiner;
import com.marcnuri.helm.TemplateCommand;
import com.marcnuri.helm.jni.NativeLibrary;
import com.sun.jna.Native;
import io.kbguard.linter.InputException;
import io.kbguard.linter.files.TemporaryFolder;
import io.kbguard.linter.helm.HelmProtocol.ReplyStatus;
import io.kbguard.linter.helm.HelmProtocol.TemplateReply;
import io.kbguard.linter.helm.HelmProtocol.TemplateRequest;
import java.io.File;
import java.io.IOException;
import java.net.URISyntaxException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.ServiceLoader;

/**
 * A small JVM that holds Helm's library. A call into Go cannot be interrupted, and Go ends its
 * process when it runs out of stack or memory, so a template must not run in kbguard's own.
 */
final class HelmProcess {
  /** An address of a scheme that nothing can dial. */
  static final String NO_CLUSTER = "kbguard-offline://cluster";

  private static final List<String> JVM_OPTIONS =
      List.of(
          // The heap counts against a rendering's memory limit, so it stays close to what is live.
          "-Xms16m",
          "-Xmx256m",
          "-XX:+UseSerialGC",
          // Its work is done in Go.
          "-XX:TieredStopAtLevel=1",
          // The process ends by being killed, and would leave a file of counters behind.
          "-XX:-UsePerfData",
          // Standard output carries the replies, and nothing else.
          "-Xlog:disable",
          "-XX:+DisplayVMOutputToStderr",
          "-XX:+SuppressFatalErrorMessage",
          "-Djna.encoding=UTF-8");

  private final TemporaryFolder temporary;
  private final Process process;
  private boolean ready;

  /** Starts the process, and does not wait for it. */
  HelmProcess() throws IOException, InputException {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(JVM_OPTIONS);
    command.addAll(List.of("-cp", classPath()));
    temporary = new TemporaryFolder();
    String home = temporary.path().toAbsolutePath().toString();
    command.addAll(
        List.of("-Djava.io.tmpdir=" + home, "-Djna.tmpdir=" + home, HelmWorker.class.getName()));
    ProcessBuilder builder =
        new ProcessBuilder(command)
            .directory(new File(home))
            .redirectError(ProcessBuilder.Redirect.DISCARD);
    Map<String, String> environment = builder.environment();
    // Java needs the locale to decode file names. No token and no kubeconfig gets in.
    environment
        .keySet()
        .retainAll(List.of("LANG", "LC_ALL", "LC_CTYPE", "LD_LIBRARY_PATH", "SystemRoot"));
    environment.putAll(Map.of("HOME", home, "TMPDIR", home, "GOGC", "300", "GOMEMLIMIT", "192MiB"));
    // Given no cluster, the library would send a template's lookup to localhost:8080.
    environment.put("HELM_KUBEAPISERVER", NO_CLUSTER);
    process = builder.start();
  }

  private static String classPath() throws IOException, InputException {
    Class<?> platform =
        ServiceLoader.load(NativeLibrary.class, NativeLibrary.class.getClassLoader()).stream()
            .findFirst()
            .orElseThrow(
                () ->
                    new InputException(
                        "this build has no embedded Helm for this platform; use --helm PATH"))
            .type();
    List<Path> places = new ArrayList<>();
    for (Class<?> type :
        List.of(
            HelmWorker.class, TemplateCommand.class, Native.class, NativeLibrary.class, platform)) {
      try {
        places.add(Path.of(type.getProtectionDomain().getCodeSource().getLocation().toURI()));
      } catch (URISyntaxException e) {
        throw new IOException(e);
      }
    }
    // The archive has Helm's library unpacked beside its jar, which spares each process that work.
    places.add(places.size() - 1, places.get(places.size() - 1).resolveSibling("native"));
    return Joiner.on(File.pathSeparator).join(places);
  }

  /** Renders a chart. After any failure but Helm's own complaint, the process is gone. */
  String template(TemplateRequest request, RenderLimits limits) throws InputException {
    awaitReady();
    TemplateReply reply;
    try (Watchdog unused = Watchdog.over(process, limits)) {
      HelmProtocol.send(request, process.getOutputStream());
      reply = receive();
    } catch (InputException breach) {
      throw stopped(breach);
    } catch (IOException ended) {
      // Unless the watchdog has ended it, Go was refused memory.
      Throwable[] breaches = ended.getSuppressed();
      throw stopped(breaches.length > 0 ? (InputException) breaches[0] : limits.tooMuchMemory());
    }
    return switch (reply.status()) {
      case DONE -> reply.text();
      case FAILED -> throw new InputException(reply.text());
      case TOO_LARGE -> throw stopped(limits.tooMuchOutput());
    };
  }

  /** Loading the library does not count against the first chart's time. */
  private void awaitReady() throws InputException {
    if (ready) {
      return;
    }
    try {
      TemplateReply greeting = receive();
      if (greeting.status() != ReplyStatus.DONE) {
        throw stopped(new InputException(greeting.text()));
      }
      ready = true;
    } catch (IOException e) {
      throw stopped(new InputException("the embedded Helm does not start; use --helm PATH"));
    }
  }

  private TemplateReply receive() throws IOException {
    return HelmProtocol.receive(TemplateReply.class, process.getInputStream());
  }

  private InputException stopped(InputException reason) {
    stop();
    return reason;
  }

  boolean isAlive() {
    return process.isAlive();
  }

  void stop() {
    try {
      process.destroyForcibly().waitFor();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    temporary.close();
  }
}
