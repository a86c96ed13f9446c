package io.kbguard.cli.lsp;

import com.google.common.util.concurrent.Futures;
import io.kbguard.linter.Analysis;
import io.kbguard.linter.InputException;
import io.kbguard.linter.Parallel;
import io.kbguard.linter.cache.SessionCache;
import io.kbguard.linter.editor.LocatedFailure;
import io.kbguard.linter.editor.RealPaths;
import io.kbguard.linter.report.LintReport;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.function.BiConsumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the findings of one chart or manifest current. It has a thread of its own, so a slow chart
 * delays no other. Edits that arrive during a check are checked together after it.
 */
final class InputSession implements AutoCloseable {
  // A check of old text gets this long to end, since stopping it costs a new Helm process.
  private static final Executor AFTER_GRACE =
      CompletableFuture.delayedExecutor(2, TimeUnit.SECONDS, Runnable::run);

  private final Path input;
  private final Analyser analyser;
  private final BiConsumer<InputSession, CheckedText> listener;
  private final SessionCache cache = new SessionCache();
  private final ExecutorService thread =
      Executors.newSingleThreadExecutor(
          task -> new Thread(null, task, "kbguard-lsp", Parallel.STACK_BYTES));

  private @Nullable OpenDocuments unchecked;
  private @Nullable FutureTask<CheckedText> running;
  private long begun;
  private volatile CheckedText latest =
      new CheckedText(OpenDocuments.NONE, Optional.empty(), List.of());

  InputSession(Path input, Analyser analyser, BiConsumer<InputSession, CheckedText> listener) {
    this.input = input;
    this.analyser = analyser;
    this.listener = listener;
  }

  boolean reads(Path file) {
    return file.startsWith(RealPaths.of(input)) || latest.hasRead(file);
  }

  synchronized void check(OpenDocuments documents) {
    if (unchecked == null) {
      thread.execute(this::catchUp);
      long outdated = begun;
      AFTER_GRACE.execute(() -> stop(outdated));
    }
    unchecked = documents;
  }

  /** A check is named by its number, so that the timer keeps no old result in memory. */
  private synchronized void stop(long check) {
    if (check == begun && running != null) {
      running.cancel(true);
    }
  }

  /** Answers a request, once all edits so far have been checked. */
  <T> CompletableFuture<T> ask(Function<CheckedText, T> question) {
    return CompletableFuture.supplyAsync(
        () -> {
          catchUp();
          return question.apply(latest);
        },
        thread);
  }

  private void catchUp() {
    FutureTask<CheckedText> task = next();
    if (task == null) {
      return;
    }
    task.run();
    Thread.interrupted();
    if (task.isCancelled()) {
      catchUp();
    } else {
      latest = Objects.requireNonNull(Futures.getUnchecked(task));
      listener.accept(this, latest);
    }
  }

  private synchronized @Nullable FutureTask<CheckedText> next() {
    OpenDocuments documents = unchecked;
    unchecked = null;
    begun++;
    running = documents == null ? null : new FutureTask<>(() -> analyse(documents));
    return running;
  }

  private CheckedText analyse(OpenDocuments documents) {
    LintReport.Failure failure;
    try {
      Analysis analysis = analyser.analyse(input, documents.contents(), cache);
      return new CheckedText(documents, Optional.of(analysis), LocatedFailure.in(analysis));
    } catch (InputException e) {
      failure = new LintReport.Failure(e.path().isEmpty() ? input.toString() : e.path(), e);
    } catch (RuntimeException | StackOverflowError e) {
      failure = LintReport.Failure.internal(input.toString(), e);
    }
    return new CheckedText(documents, Optional.empty(), List.of(LocatedFailure.of(failure)));
  }

  /** Requests that wait are still answered. */
  @Override
  public synchronized void close() {
    unchecked = null;
    if (running != null) {
      running.cancel(true);
    }
    thread.shutdown();
  }
}
