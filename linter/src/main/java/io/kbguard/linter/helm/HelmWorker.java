package io.kbguard.linter.helm;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.marcnuri.helm.TemplateCommand;
import com.marcnuri.helm.jni.HelmLib;
import com.marcnuri.helm.jni.NativeLibrary;
import com.sun.jna.Native;
import io.kbguard.linter.helm.HelmProtocol.ReplyStatus;
import io.kbguard.linter.helm.HelmProtocol.TemplateReply;
import io.kbguard.linter.helm.HelmProtocol.TemplateRequest;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Objects;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;

/** The program in a {@link HelmProcess}. It replies once when it is ready, then once a request. */
final class HelmWorker {
  // The library's own default is v1.20, which a chart's kubeVersion often excludes.
  private static final String KUBERNETES = "v1.34.0";

  private HelmWorker() {}

  public static void main(String[] arguments) throws IOException, InterruptedException {
    BlockingQueue<TemplateRequest> requests = new LinkedBlockingQueue<>();
    Thread listener = new Thread(() -> listen(requests));
    listener.setDaemon(true);
    listener.start();

    HelmLib library;
    try {
      // The library's usual entry, getInstance(), would download a build that is missing.
      String name = NativeLibrary.serviceProviderLibrary(null).getBinaryName();
      library = Native.load(Native.extractFromResourcePath("/" + name).getPath(), HelmLib.class);
    } catch (IOException | LinkageError e) {
      String reason = "the embedded Helm does not load (" + e.getMessage() + "); use --helm PATH";
      HelmProtocol.send(new TemplateReply(ReplyStatus.FAILED, reason), System.out);
      return;
    }
    HelmProtocol.send(new TemplateReply(ReplyStatus.DONE, ""), System.out);
    while (true) {
      HelmProtocol.send(render(requests.take(), library), System.out);
    }
  }

  /** Listens even while Helm is at work, so that this process never outlives kbguard. */
  private static void listen(BlockingQueue<TemplateRequest> requests) {
    try {
      while (true) {
        requests.add(HelmProtocol.receive(TemplateRequest.class, System.in));
      }
    } catch (IOException ended) {
      Runtime.getRuntime().halt(0);
    }
  }

  private static TemplateReply render(TemplateRequest request, HelmLib library) {
    TemplateCommand command =
        new TemplateCommand(library, Path.of(request.chart()))
            .withName(Helm.RELEASE)
            .withNamespace(Helm.NAMESPACE)
            .withKubeVersion(KUBERNETES);
    request.valueFiles().forEach(file -> command.withValuesFile(Path.of(file)));
    request.values().forEach(command::set);
    try {
      TemplateReply reply = call(command);
      if (reply.text().getBytes(UTF_8).length <= request.outputBytes()) {
        return reply;
      }
    } catch (OutOfMemoryError e) {
      // Nothing but the output takes up this heap.
    }
    return new TemplateReply(ReplyStatus.TOO_LARGE, "");
  }

  private static TemplateReply call(TemplateCommand command) {
    try {
      // The library gives null for a chart that renders nothing.
      return new TemplateReply(ReplyStatus.DONE, Objects.requireNonNullElse(command.call(), ""));
    } catch (IllegalStateException complaint) {
      return new TemplateReply(ReplyStatus.FAILED, String.valueOf(complaint.getMessage()));
    }
  }
}
