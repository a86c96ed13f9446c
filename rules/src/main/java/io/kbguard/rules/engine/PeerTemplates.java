package io.kbguard.rules.engine;

import io.kbguard.rules.model.Definition;
import io.kbguard.rules.model.Var;
import io.kbguard.rules.tree.Node;
import io.kbguard.rules.tree.Place;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Finds lists of members in the text of a template, a script or a value. */
public final class PeerTemplates {
  private static final int MAX_MATCHES = 1_000;
  private static final Pattern ACTION =
      Pattern.compile("\\{\\{(?!-?\\s*/\\*)(?:[^}]++|}(?!}))*+}}");
  private static final Pattern FIRST_ONLY = Pattern.compile("\\bfirst\\b|\\)\\s*0\\b|\\)\\._0\\b");
  private static final Pattern ASSIGNMENT = Pattern.compile("\\{\\{-?\\s*(\\$\\w+)\\s*:?=");
  // A pod's DNS name: the ordinal is followed by the headless service, however that is spelt.
  private static final Pattern POD_HOST =
      Pattern.compile("-(\\d{1,3})\\.(?:\\{\\{[^\n}]{0,80}}}|[\\w${}()%-]){0,120}?(?i:headless)");

  /** A variable that follows a component's size, where a template reads it. */
  public record VariableUse(String variable, Place place) {}

  /** Pods that are written out one by one. */
  public record FixedList(int members, Place place) {}

  private record ScalingVariables(Set<String> variables) {}

  private PeerTemplates() {}

  /** Returns the first place at which a file builds on all pods of a component that can scale. */
  public static Optional<VariableUse> use(Definition definition, Node file) {
    Set<String> variables =
        definition
            .addon()
            .shared(
                ScalingVariables.class,
                definition,
                () -> new ScalingVariables(scalingVariables(definition)))
            .variables();
    for (MatchResult action : variables.isEmpty() ? List.<MatchResult>of() : actions(file.text())) {
      for (String variable : variables) {
        if (!action.group().contains(variable)) {
          continue;
        }
        Matcher name = word(variable).matcher(action.group());
        if (name.find() && !takesFirstOnly(action.group(), file.text())) {
          return Optional.of(
              new VariableUse(
                  variable,
                  Place.inText(file, action.start() + name.start(), action.start() + name.end())));
        }
      }
    }
    return Optional.empty();
  }

  private static List<MatchResult> actions(String text) {
    return ACTION.matcher(text).results().toList();
  }

  /** Pod 0 as a seed address is no list, whether it is picked at once or through a variable. */
  private static boolean takesFirstOnly(String action, String template) {
    if (FIRST_ONLY.matcher(action).find()) {
      return true;
    }
    Matcher assigned = ASSIGNMENT.matcher(action);
    if (!assigned.lookingAt()) {
      return false;
    }
    String local = Pattern.quote(assigned.group(1));
    long uses = Pattern.compile(local + "\\b(?!\\s*:?=)").matcher(template).results().count();
    long firsts =
        Pattern.compile(
                "index " + local + " 0\\b|first " + local + "\\b|" + local + " ?\\| ?first\\b")
            .matcher(template)
            .results()
            .count();
    return uses == firsts;
  }

  /** Returns the variables whose value changes on scaling, and those that are built from them. */
  private static Set<String> scalingVariables(Definition definition) {
    Set<String> names = new LinkedHashSet<>();
    for (Var variable : definition.vars()) {
      boolean direct = variable.followsScale() && mayScale(definition.referents(variable));
      if (!direct && names.isEmpty()) {
        continue;
      }
      String formula =
          variable.node().get("value").text() + " " + variable.node().get("expression").text();
      boolean derived =
          !formula.isBlank()
              && names.stream()
                  .anyMatch(name -> formula.contains(name) && word(name).matcher(formula).find());
      if ((direct || derived)
          && !variable.name().isEmpty()
          && !FIRST_ONLY.matcher(formula).find()) {
        names.add(variable.name());
      }
    }
    return names;
  }

  private static boolean mayScale(List<Definition> referents) {
    return referents.isEmpty() || referents.stream().anyMatch(Definition::canScale);
  }

  /** Returns the list of pods that the text spells out, if it names pod 0 and pod 1. */
  public static Optional<FixedList> fixedList(Node text) {
    if (!text.text().contains("-0.") || !text.text().contains("-1.")) {
      return Optional.empty();
    }
    List<MatchResult> hosts = matches(POD_HOST, text).toList();
    Set<String> ordinals = hosts.stream().map(host -> host.group(1)).collect(Collectors.toSet());
    return ordinals.containsAll(Set.of("0", "1"))
        ? Optional.of(
            new FixedList(
                ordinals.size(), Place.inText(text, hosts.get(0).start(), hosts.get(0).end())))
        : Optional.empty();
  }

  /** Returns the first match that is not commented out. */
  public static Optional<Place> find(Pattern pattern, Node text) {
    return matches(pattern, text)
        .findFirst()
        .map(match -> Place.inText(text, match.start(), match.end()));
  }

  /** Returns the matches that are not commented out. */
  public static Stream<MatchResult> matches(Pattern pattern, Node node) {
    String text = node.text();
    return pattern
        .matcher(text)
        .results()
        .limit(MAX_MATCHES)
        .filter(
            match ->
                !text.substring(text.lastIndexOf('\n', match.start()) + 1, match.start())
                    .strip()
                    .startsWith("#"));
  }

  private static Pattern word(String name) {
    return Pattern.compile("(?<![\\w$])" + Pattern.quote(name) + "\\b");
  }
}
