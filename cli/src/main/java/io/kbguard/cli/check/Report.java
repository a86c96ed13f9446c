package io.kbguard.cli.check;

import java.io.IOException;
import java.io.PrintWriter;
import java.util.Locale;
import tools.jackson.databind.node.ObjectNode;

/** One answer of {@code kbguard check}, in any of its forms. */
interface Report {
  /** Something that can be asked again and again. */
  interface Subject {
    Report ask() throws IOException, InterruptedException;
  }

  int exitStatus();

  /** Says what could not be checked, for when that decides the exit status. */
  String shortfall();

  /** Prints it for a person. */
  void print(PrintWriter out);

  /** Adds its fields to an object that has {@code version} and {@code safe}. */
  void addTo(ObjectNode json);

  /** Returns the word by which users know a constant. */
  static String word(Enum<?> value) {
    return value.name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
