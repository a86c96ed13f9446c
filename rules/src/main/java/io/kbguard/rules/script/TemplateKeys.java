package io.kbguard.rules.script;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Finds the keys that a Go template reads from its root, and fails without. */
final class TemplateKeys {
  /**
   * A name that is read. One that starts with {@code $} is a local that was never declared.
   *
   * @param guards the conditions of the blocks around it
   */
  record RootKey(String name, int start, int end, String guards) {}

  private record TemplateBlock(String condition, boolean atRoot, boolean inDefine) {}

  private static final int MAX_KEYS = 20_000;
  private static final int LONGEST_GUARDS = 4_000;
  private static final Pattern KEYWORD =
      Pattern.compile("\\{\\{-?\\s*+(else\\s++(?:if|with)|if|else|range|with|define|block|end)\\b");
  private static final Pattern FIELD = Pattern.compile("(?<![\\w).$])(\\$?)\\.([A-Za-z_]\\w*+)");

  private static final Pattern LOCAL =
      Pattern.compile("(\\$\\w++)((?:\\s*+,\\s*+\\$\\w++)?\\s*+:=)?");

  private final Set<String> locals = new HashSet<>();
  private final Deque<TemplateBlock> blocks =
      new ArrayDeque<>(List.of(new TemplateBlock("", true, false)));
  private final List<RootKey> keys = new ArrayList<>();

  private TemplateKeys() {}

  static List<RootKey> in(String template) {
    TemplateKeys reader = new TemplateKeys();
    int at = template.indexOf("{{");
    while (at >= 0 && reader.blocks.size() < MAX_KEYS) {
      String code = withoutLiterals(template, at);
      reader.read(code, template.substring(at, at + code.length()), at);
      at = template.indexOf("{{", at + code.length());
    }
    return reader.keys.subList(0, Math.min(reader.keys.size(), MAX_KEYS));
  }

  /** Returns the action that starts at an offset, with its strings and comments blanked. */
  private static String withoutLiterals(String template, int start) {
    StringBuilder code = new StringBuilder();
    int at = start;
    while (at < template.length() && !template.startsWith("}}", at)) {
      char c = template.charAt(at);
      String closer =
          template.startsWith("/*", at) ? "*/" : c == '"' || c == '`' ? String.valueOf(c) : "";
      int end = at + 1;
      while (!closer.isEmpty() && end < template.length() && !template.startsWith(closer, end)) {
        end += c == '"' && template.charAt(end) == '\\' ? 2 : 1;
      }
      end = Math.min(end + closer.length(), template.length());
      code.append(closer.isEmpty() ? String.valueOf(c) : " ".repeat(end - at));
      at = end;
    }
    return code.toString();
  }

  private void read(String code, String written, int offset) {
    Matcher opening = KEYWORD.matcher(code);
    String keyword = opening.lookingAt() ? opening.group(1) : "";
    // An "else" is still under the conditions of the branches before it.
    String before = blocks.getFirst().condition();
    if ((keyword.equals("end") || keyword.startsWith("else")) && blocks.size() > 1) {
      blocks.pop();
    }
    TemplateBlock outer = blocks.getFirst();
    String all = before + written;
    String condition = all.substring(Math.max(0, all.length() - LONGEST_GUARDS));
    for (MatchResult field : FIELD.matcher(code).results().toList()) {
      if (!outer.inDefine() && (outer.atRoot() || !field.group(1).isEmpty())) {

        keys.add(
            new RootKey(field.group(2), offset + field.start(), offset + field.end(), condition));
      }
    }
    for (MatchResult local : LOCAL.matcher(code).results().toList()) {
      if (local.group(2) != null) {
        locals.addAll(List.of(local.group().split("[\\s,:=]+")));
      } else if (!locals.contains(local.group(1))) {
        keys.add(new RootKey(local.group(1), offset + local.start(), offset + local.end(), ""));
      }
    }
    if (!keyword.isEmpty() && !keyword.equals("end")) {
      boolean keepsDot = keyword.endsWith("if") || keyword.equals("else");
      blocks.push(
          new TemplateBlock(
              condition,
              outer.atRoot() && keepsDot,
              outer.inDefine() || keyword.matches("define|block")));
    }
  }
}
