package io.kbguard.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.io.DataInputStream;
import java.io.IOException;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Java's matcher backtracks, so the expressions in kbguard's own code must not let it run away.
 * Each gets texts that it nearly matches, with a part repeated, and its steps are counted.
 */
class OwnPatternsTest {
  private static final int TEXTS = 40;
  private static final int REPEATS = 32;
  // Above any polynomial of the third degree in the repeats, and far below 2 to their power.
  private static final int MOST_STEPS = 2_000_000;

  /** A text that counts how often it is read. */
  private static final class Counted implements CharSequence {
    private final String text;
    private int steps;

    Counted(String text) {
      this.text = text;
    }

    @Override
    public char charAt(int index) {
      if (++steps > MOST_STEPS) {
        throw new IllegalStateException("too many steps");
      }
      return text.charAt(index);
    }

    @Override
    public int length() {
      return text.length();
    }

    @Override
    public CharSequence subSequence(int start, int end) {
      return text.substring(start, end);
    }

    @Override
    public String toString() {
      return text;
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"(a+?)+?b", "grep( ?\\w+?)*? -v", "x=(\\d|\\w){1,99};"})
  void theSearchFindsKnownRunaways(String expression) {
    assertThat(runawayFor(Pattern.compile(expression))).isPresent();
  }

  @Test
  void noExpressionOfTheRulesOrTheLinterRunsAway() throws Exception {
    Map<String, Pattern> patterns = new TreeMap<>();
    for (JavaClass each :
        new ClassFileImporter()
            .withImportOption(ImportOption.Predefined.DO_NOT_INCLUDE_TESTS)
            .importPackages("io.kbguard.rules", "io.kbguard.linter", "io.kbguard.engines")) {
      addLiterals(each.reflect(), patterns);
      addConstants(each.reflect(), patterns);
    }

    assertThat(patterns).hasSizeGreaterThan(100);
    assertThat(patterns.values())
        .allSatisfy(pattern -> assertThat(runawayFor(pattern)).as(pattern.pattern()).isEmpty());
  }

  private static void addConstants(Class<?> type, Map<String, Pattern> all) throws Exception {
    for (Field field : type.getDeclaredFields()) {
      if (Modifier.isStatic(field.getModifiers()) && field.trySetAccessible()) {
        Object value = field.get(null);
        if (value instanceof Pattern found) {
          all.put(found.pattern(), found);
        }
      }
    }
  }

  /** Takes every text in the constant pool that can be read as an expression with a repetition. */
  private static void addLiterals(Class<?> type, Map<String, Pattern> all) throws IOException {
    String file = "/" + type.getName().replace('.', '/') + ".class";
    try (DataInputStream in = new DataInputStream(type.getResourceAsStream(file))) {
      in.skipNBytes(8);
      for (int left = in.readUnsignedShort() - 1; left > 0; left--) {
        int tag = in.readByte();
        switch (tag) {
          case 1 -> addIfExpression(in.readUTF(), all);
          case 5, 6 -> {
            in.skipNBytes(8);
            left--;
          }
          case 7, 8, 16, 19, 20 -> in.skipNBytes(2);
          default -> in.skipNBytes(tag == 15 ? 3 : 4);
        }
      }
    }
  }

  private static void addIfExpression(String text, Map<String, Pattern> all) {
    if ((text.contains("*") || text.contains("+")) && !text.contains("Ljava/")) {
      try {
        all.putIfAbsent(text, Pattern.compile(text));
      } catch (PatternSyntaxException notOne) {
        // Most texts are not meant as expressions.
      }
    }
  }

  private static Optional<String> runawayFor(Pattern pattern) {
    Random random = new Random(pattern.pattern().hashCode());
    for (int i = 0; i < TEXTS; i++) {
      String start = startOfAMatch(pattern, random);
      for (int end = 1; end <= start.length(); end++) {
        String part = start.substring(Math.max(0, end - 1 - random.nextInt(4)), end);
        String text = start.substring(0, end) + part.repeat(REPEATS) + "\0\n\0";
        try {
          pattern.matcher(new Counted(text)).matches();
        } catch (IllegalStateException tooManySteps) {
          return Optional.of(text);
        }
      }
    }
    return Optional.empty();
  }

  /** Grows a text at random, by characters after which the matcher still wants more. */
  private static String startOfAMatch(Pattern pattern, Random random) {
    String letters = pattern.pattern() + " a0A/-.\n";
    Matcher matcher = pattern.matcher("");
    String text = "";
    for (int tries = 0; tries < 600 && text.length() < 24; tries++) {
      String longer = text + letters.charAt(random.nextInt(letters.length()));
      if (matcher.reset(longer).matches() || matcher.hitEnd()) {
        text = longer;
      }
    }
    return text;
  }
}
