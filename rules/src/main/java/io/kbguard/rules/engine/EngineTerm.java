package io.kbguard.rules.engine;

import java.util.stream.Stream;

/** What the words of an {@link EngineVocabulary} can stand for. */
public enum EngineTerm {
  /** A command that adds a voter. */
  ADDS_VOTER,
  /** Any other command that adds a member. */
  ADDS_MEMBER,
  /** A command that asks the engine for its members. */
  LISTS_MEMBERS,
  /** A path that names the member list inside the engine, and no file. It has no leading slash. */
  MEMBER_LIST_PATH,
  /** The name of a file or a variable that holds a member's own id. */
  OWN_ID,
  /** A flag or a setting that makes a member found a cluster. The match is shown to the user. */
  FOUNDS_CLUSTER,
  /** The same, for a setting that is {@code new} and that a script may make {@code existing}. */
  NEW_CLUSTER_STATE,
  /** What the names of the engine's programs start with, before an underscore. */
  PROGRAM_PREFIX,
  /** A variable that the engine's images set. */
  IMAGE_VARIABLE,
  /** A word in the name of an image whose {@code sh} is bash. */
  BASH_IMAGE,
  /** The whole name of an image whose {@code sh} is not bash. */
  POSIX_IMAGE;

  /**
   * Returns a group that matches any engine's words for this. If none has any, it never matches.
   */
  public String regex() {
    return EngineVocabulary.all()
        .flatMap(vocabulary -> Stream.ofNullable(vocabulary.terms().get(this)))
        .reduce((left, right) -> left + "|" + right)
        .map(alternatives -> "(?:" + alternatives + ")")
        .orElse("(?!)");
  }
}
