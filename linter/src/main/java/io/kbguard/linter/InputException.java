package io.kbguard.linter;

import io.kbguard.linter.files.FileBoundary;
import java.io.IOException;
import java.nio.charset.CharacterCodingException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileSystemException;
import java.nio.file.FileSystemLoopException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;

/** An input that cannot be loaded or rendered. The message names the cause. */
public final class InputException extends Exception {
  private static final long serialVersionUID = 1L;

  private final String path;

  public InputException(String message) {
    super(message);
    path = "";
  }

  public InputException(Path file, String message) {
    super(message);
    path = FileBoundary.shown(file);
  }

  /** Returns the file at fault, or the empty string if only the caller knows it. */
  public String path() {
    return path;
  }

  /** Describes why a file could not be read. */
  public static InputException in(Path file, Exception cause) {
    Exception described = cause instanceof IOException failed ? of(failed) : cause;
    return new InputException(file, String.valueOf(described.getMessage()));
  }

  /** Describes why a file could not be written. */
  public static InputException writing(Path file, IOException cause) {
    return new InputException(file, "cannot write it: " + cause.getMessage());
  }

  /** Describes a failed read in words; the JDK often gives the path alone. */
  public static InputException of(IOException cause) {
    if (cause instanceof FileSystemLoopException loop) {
      return new InputException("a symbolic link leads back to its own folder: " + loop.getFile());
    }
    String file = cause instanceof FileSystemException failed ? ": " + failed.getFile() : "";
    InputException described =
        new InputException(
            cause instanceof NoSuchFileException
                ? "no such file or folder" + file
                : cause instanceof AccessDeniedException
                    ? "permission denied" + file
                    : cause instanceof CharacterCodingException
                        ? "the text is not UTF-8, nor UTF-16 with a byte order mark"
                        : "cannot read it: " + cause.getMessage());
    described.initCause(cause);
    return described;
  }
}
