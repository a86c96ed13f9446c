package io.kbguard.linter.helm;

import io.kbguard.linter.InputException;
import java.time.Duration;

/** What one rendering of a chart may take. A template is a program, and may be a stranger's. */
record RenderLimits(Duration time, int memoryMiB, int outputMiB) {
  static final RenderLimits DEFAULT = new RenderLimits(Duration.ofSeconds(20), 512, 32);

  int outputBytes() {
    return outputMiB << 20;
  }

  InputException tooSlow() {
    return new InputException(
        "it takes more than " + time.toSeconds() + " s; look for a loop in its templates");
  }

  InputException tooMuchMemory() {
    return new InputException(
        "it takes more than %d MiB of memory; look for a recursion or a huge value in its templates"
            .formatted(memoryMiB));
  }

  InputException tooMuchOutput() {
    return new InputException("it renders to more than " + outputMiB + " MiB");
  }
}
