package io.kbguard.rules;

import io.kbguard.rules.model.Addon;
import io.kbguard.rules.model.AddonScope;
import io.kbguard.rules.model.Resource;
import io.kbguard.rules.model.ResourceKind;
import io.kbguard.rules.tree.Node;
import io.kbguard.rules.tree.Place;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/** Collects what one rule finds in one object. */
public final class FindingCollector {
  private final String rule;
  private final Resource subject;
  private final Addon addon;
  private final List<Draft> drafts = new ArrayList<>();

  FindingCollector(String rule, Resource subject, Addon addon) {
    this.rule = rule;
    this.subject = subject;
    this.addon = addon;
  }

  public Draft error(Node at, String format, Object... arguments) {
    return add(Severity.ERROR, Place.of(at), format, arguments);
  }

  public Draft warning(Node at, String format, Object... arguments) {
    return add(Severity.WARNING, Place.of(at), format, arguments);
  }

  /** Records a finding, which the caller then completes. */
  public Draft add(Severity severity, Place at, String format, Object... arguments) {
    Draft draft = new Draft(severity, at, String.format(Locale.ROOT, format, arguments));
    drafts.add(draft);
    return draft;
  }

  void addTo(List<Finding> all) {
    for (Draft draft : drafts) {
      all.add(draft.finish());
    }
  }

  /** A finding whose details are being filled in. */
  public final class Draft {
    private final Place place;
    private Severity severity;
    private String message;
    private String effect = "";
    private String help = "";
    private List<String> chain = List.of();
    private List<Resource> related = List.of();
    private Optional<Fix> fix = Optional.empty();

    private Draft(Severity severity, Place place, String message) {
      this.severity = severity;
      this.place = place;
      this.message = message;
    }

    /** Says what will happen at run time. */
    public Draft effect(String text) {
      effect = text;
      return this;
    }

    /** Says what to do. */
    public Draft help(String text) {
      help = text;
      return this;
    }

    public Draft chain(List<String> steps) {
      chain = List.copyOf(steps);
      return this;
    }

    public Draft related(List<Resource> others) {
      related = List.copyOf(others);
      return this;
    }

    /** Offers an edit that cures the defect. */
    public Draft fix(Optional<Fix> edit) {
      fix = edit;
      return this;
    }

    public Draft fix(Fix edit) {
      return fix(Optional.of(edit));
    }

    /** Gives the help for a reference that matches no name, and a fix if just one is near. */
    public Draft suggest(Node reference, Collection<String> names, String otherwise) {
      return help(NameHints.suggest(reference.text(), names, otherwise))
          .fix(Fix.reference(reference, names));
    }

    public Draft atMost(Severity limit) {
      if (severity.compareTo(limit) > 0) {
        severity = limit;
      }
      return this;
    }

    /** Marks a finding that is void if an object of this kind exists out of the rules' sight. */
    public Draft unlessSupplied(ResourceKind kind) {
      return unlessSupplied(
          kind, addon.scope() == AddonScope.CLUSTER ? Severity.WARNING : Severity.NOTE);
    }

    /** The same, with the severity that remains while that kind is out of sight. */
    public Draft unlessSupplied(ResourceKind kind, Severity remaining) {
      if (addon.sees(kind)) {
        return this;
      }
      message +=
          addon.scope() == AddonScope.CLUSTER
              ? " (unless a " + kind + " is still to come)"
              : " (no " + kind + " is in the input, so this is not certain)";
      return atMost(remaining);
    }

    private Finding finish() {
      return new Finding(
          rule, severity, message, effect, help, chain, subject, related, place, fix);
    }
  }
}
