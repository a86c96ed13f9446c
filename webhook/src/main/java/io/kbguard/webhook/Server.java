package io.kbguard.webhook;

import io.kbguard.cluster.Services;
import io.kbguard.cluster.Settings;
import io.kbguard.cluster.inject.InjectionSettings;
import java.io.IOException;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import org.springframework.boot.Banner;
import org.springframework.boot.SpringBootConfiguration;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ApplicationListener;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.event.ContextClosedEvent;
import org.springframework.context.support.GenericApplicationContext;
import org.springframework.core.NestedExceptionUtils;
import org.springframework.web.reactive.function.server.RouterFunction;

/** The admission webhook. */
public final class Server {
  @SpringBootConfiguration(proxyBeanMethods = false)
  @EnableAutoConfiguration
  static class Application {}

  private Server() {}

  /** Serves until the process is told to stop. */
  public static void run(Listener listener, Settings settings, InjectionSettings injection)
      throws IOException, InterruptedException {
    CountDownLatch stopping = new CountDownLatch(1);
    try {
      start(listener, settings, injection)
          .addApplicationListener(
              (ApplicationListener<ContextClosedEvent>) event -> stopping.countDown());
    } catch (RuntimeException e) {
      throw new IOException(
          "cannot serve on "
              + listener.address()
              + ":"
              + listener.port()
              + ": "
              + NestedExceptionUtils.getMostSpecificCause(e).getMessage(),
          e);
    }
    stopping.await();
  }

  private static ConfigurableApplicationContext start(
      Listener listener, Settings settings, InjectionSettings injection) {
    return new SpringApplicationBuilder(Application.class)
        .web(WebApplicationType.REACTIVE)
        .bannerMode(Banner.Mode.OFF)
        .logStartupInfo(false)
        .initializers(
            (GenericApplicationContext context) -> {
              context.registerBean(Services.class, () -> new Services(settings, injection));
              context.registerBean(
                  RouterFunction.class, () -> routes(context.getBean(Services.class)));
            })
        .run(arguments(listener));
  }

  private static RouterFunction<?> routes(Services services) {
    return Routes.of(
        Map.of("/validate", services.validation(), "/mutate", services.mutation()),
        services::whyNotReady);
  }

  /** As arguments, these outrank variables such as SERVER_PORT that a Service puts into a pod. */
  private static String[] arguments(Listener listener) {
    return new String[] {
      "--server.address=" + listener.address(),
      "--server.port=" + listener.port(),
      "--server.ssl.bundle=webhook",
      "--spring.ssl.bundle.pem.webhook.keystore.certificate=file:"
          + listener.certificate().toAbsolutePath(),
      "--spring.ssl.bundle.pem.webhook.keystore.private-key=file:"
          + listener.key().toAbsolutePath(),
      "--spring.ssl.bundle.pem.webhook.reload-on-update=true",
      "--spring.ssl.bundle.watch.file.quiet-period=1s",
      "--spring.config.location=classpath:io/kbguard/webhook/server.properties"
    };
  }
}
