package io.kbguard.cli.join;

import io.kbguard.rules.tree.JsonTrees;
import io.kbguard.rules.tree.Node;
import java.io.PrintWriter;
import java.util.List;
import java.util.regex.Pattern;
import org.yaml.snakeyaml.DumperOptions;
import org.yaml.snakeyaml.DumperOptions.FlowStyle;
import org.yaml.snakeyaml.DumperOptions.ScalarStyle;
import org.yaml.snakeyaml.Yaml;
import org.yaml.snakeyaml.nodes.Tag;
import org.yaml.snakeyaml.representer.Representer;
import tools.jackson.databind.json.JsonMapper;

/** Writes YAML that kubectl and Helm read back with the same values. */
final class YamlOutput {
  // Strings that SnakeYAML would leave bare, but that Go's parser may take for something else.
  private static final Pattern AMBIGUOUS = Pattern.compile("[yYnN=]|[-+]?[.0-9][\\w.+-]*");

  private YamlOutput() {}

  static void write(List<Node> documents, PrintWriter out) {
    DumperOptions options = new DumperOptions();
    options.setDefaultFlowStyle(FlowStyle.BLOCK);
    options.setExplicitStart(true);
    options.setSplitLines(false);
    options.setNonPrintableStyle(DumperOptions.NonPrintableStyle.ESCAPE);
    Yaml yaml = new Yaml(new Quoting(options), options);
    documents.forEach(
        document ->
            yaml.dump(
                JsonMapper.shared().treeToValue(JsonTrees.toJson(document), Object.class), out));
  }

  private static final class Quoting extends Representer {
    Quoting(DumperOptions options) {
      super(options);
    }

    @Override
    protected org.yaml.snakeyaml.nodes.Node representScalar(
        Tag tag, String value, ScalarStyle style) {
      boolean quote = tag.equals(Tag.STR) && AMBIGUOUS.matcher(value).matches();
      return super.representScalar(tag, value, quote ? ScalarStyle.DOUBLE_QUOTED : style);
    }
  }
}
