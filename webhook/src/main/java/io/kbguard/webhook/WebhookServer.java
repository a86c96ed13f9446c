package io.kbguard.webhook;

import io.kbguard.cluster.Settings;
import io.kbguard.cluster.inject.InjectionSettings;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import org.springframework.boot.Banner;
import org.springframework.boot.SpringBootConfiguration;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.autoconfigure.AbstractDependsOnBeanFactoryPostProcessor;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;
import org.springframework.boot.autoconfigure.context.LifecycleAutoConfiguration;
import org.springframework.boot.autoconfigure.ssl.SslAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.boot.reactor.netty.autoconfigure.NettyReactiveWebServerAutoConfiguration;
import org.springframework.boot.ssl.DefaultSslBundleRegistry;
import org.springframework.boot.web.server.reactive.ReactiveWebServerFactory;
import org.springframework.context.ApplicationListener;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.event.ContextClosedEvent;
import org.springframework.context.support.GenericApplicationContext;
import org.springframework.core.NestedExceptionUtils;
import org.springframework.http.server.reactive.HttpHandler;

/** The admission webhook. */
public final class WebhookServer {
  @SpringBootConfiguration(proxyBeanMethods = false)
  @ImportAutoConfiguration({
    SslAutoConfiguration.class,
    LifecycleAutoConfiguration.class,
    NettyReactiveWebServerAutoConfiguration.class
  })
  static class Application {}

  private WebhookServer() {}

  /** Serves until the process is told to stop. */
  public static void run(
      Listener listener, Settings settings, InjectionSettings injection, Hosting hosting)
      throws IOException, InterruptedException {
    CountDownLatch stopping = new CountDownLatch(1);
    try {
      ConfigurableApplicationContext context = start(listener, settings, injection, hosting);
      Replica replica = context.getBean(Replica.class);
      context.addApplicationListener(
          (ApplicationListener<ContextClosedEvent>)
              event -> {
                // Spring then stops listening, and waits for the reviews under way.
                replica.stopAfter(hosting.shutdownDelay());
                stopping.countDown();
              });
      replica.listening();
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
      Listener listener, Settings settings, InjectionSettings injection, Hosting hosting) {
    return new SpringApplicationBuilder(Application.class)
        .web(WebApplicationType.REACTIVE)
        .bannerMode(Banner.Mode.OFF)
        .logStartupInfo(false)
        .initializers(
            (GenericApplicationContext context) -> {
              context.registerBean(
                  Replica.class,
                  () ->
                      new Replica(
                          listener.address(),
                          settings,
                          injection,
                          hosting,
                          context.getBean(DefaultSslBundleRegistry.class)));
              context.registerBean(
                  HttpHandler.class, () -> context.getBean(Replica.class).routes());
              // The listener needs the replica's first certificate.
              context.addBeanFactoryPostProcessor(
                  new AbstractDependsOnBeanFactoryPostProcessor(
                      ReactiveWebServerFactory.class, Replica.class) {});
            })
        .run(arguments(listener, hosting));
  }

  /** As arguments, these outrank variables such as SERVER_PORT that a Service puts into a pod. */
  private static String[] arguments(Listener listener, Hosting hosting) {
    List<String> arguments = new ArrayList<>();
    arguments.add("--spring.config.location=classpath:io/kbguard/webhook/server.properties");
    arguments.add("--server.address=" + listener.address());
    arguments.add("--server.port=" + listener.port());
    arguments.add("--server.ssl.bundle=" + ServedCertificate.BUNDLE);
    if (hosting.caOverlap().isEmpty()) {
      String bundle = "--spring.ssl.bundle.pem." + ServedCertificate.BUNDLE;
      arguments.add(
          bundle + ".keystore.certificate=file:" + listener.certificate().toAbsolutePath());
      arguments.add(bundle + ".keystore.private-key=file:" + listener.key().toAbsolutePath());
      arguments.add(bundle + ".reload-on-update=true");
      arguments.add("--spring.ssl.bundle.watch.file.quiet-period=1s");
    }
    if (hosting.jsonLog()) {
      arguments.add("--logging.structured.format.console=logstash");
    }
    return arguments.toArray(String[]::new);
  }
}
