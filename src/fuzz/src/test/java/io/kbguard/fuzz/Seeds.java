package io.kbguard.fuzz;

import io.kbguard.rules.model.ResourceKind;
import io.kbguard.rules.tree.Documents;
import io.kbguard.rules.tree.SyntaxException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The project's own samples, for a fuzzer to start from. */
public final class Seeds {
  private static final boolean FUZZING = System.getenv("JAZZER_FUZZ") != null;

  private Seeds() {}

  /** Returns the texts of the files below a folder of the repository. */
  public static Stream<String> files(String folder) {
    try (Stream<Path> files = Files.walk(Path.of(System.getProperty("kbguard.root"), folder))) {
      List<Path> sorted = files.filter(Files::isRegularFile).sorted().toList();
      return sorted.stream().map(Seeds::read);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Returns the rules' fixtures as manifests. A replay takes a sample, as other tests run all. */
  public static Stream<String> addons() {
    return files("engines/src/test/resources/fixtures")
        .flatMap(file -> Stream.of(file.split("(?m)^#=== .*\n")).skip(1).limit(FUZZING ? 1000 : 1))
        .map(Seeds::completed);
  }

  /** Returns whole scripts, and while fuzzing also every text of the fixtures that may be one. */
  public static Stream<String> scripts() {
    Stream<String> whole =
        Stream.of("examples/fixed/scripts", "linter/src/test/resources/planted/chart/scripts")
            .flatMap(Seeds::files);
    Set<String> texts = new TreeSet<>();
    for (String addon : FUZZING ? addons().toList() : List.<String>of()) {
      try {
        Documents.read(addon).forEach(document -> document.walk(node -> texts.add(node.text())));
      } catch (SyntaxException e) {
        throw new IllegalStateException(e);
      }
    }
    return Stream.concat(whole, texts.stream().filter(text -> text.contains(" ")));
  }

  /** Returns short texts that together have all of everyday YAML. */
  public static Stream<String> yaml() {
    return Stream.of(
        "# a\n"
            + "---\n"
            + "kind: B # c\n\n"
            + "---\n"
            + "kind: Secret\n"
            + "metadata:\n"
            + "  name: d\n"
            + "  annotations:\n"
            + "    e: f",
        "a:\n  b:\n  c: ~\nd:\n- e\n-\n- - f\n  - g: h\n    i: j\n",
        "a: b#c:d\n'f''g' : \"h\\n\\\"\"\n-j: -1.5\ny: 0x1F\nk: 2024-01-02",
        "a: []\nb: { }\nc: [ d e , 'f',1, ]\n",
        "a: |\n\n  b\n   \tc é\n\n     \n # e\nf: |-\n g\n\nh: |+\n j\n\n",
        "a:\n- >\n  b\n  c\n\n  d\n   e\n- f: >-\n",
        "a: &b c\nd: &e\n  f: *b\ng: &h\n- *e\ni: *h\n");
  }

  private static String completed(String fixture) {
    return Stream.of(fixture.split("(?m)^---\n"))
        .map(Seeds::withHeader)
        .collect(Collectors.joining("---\n"));
  }

  private static String withHeader(String document) {
    String apiVersion =
        Stream.of(ResourceKind.values())
            .filter(kind -> document.lines().anyMatch(("kind: " + kind)::equals))
            .map(ResourceKind::apiVersion)
            .findFirst()
            .orElse("v1");
    return (document.contains("\napiVersion:") ? "" : "apiVersion: " + apiVersion + "\n")
        + (document.contains("\nmetadata:") ? "" : "metadata: {name: store}\n")
        + document;
  }

  private static String read(Path file) {
    try {
      return Files.readString(file);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
