package io.kbguard.rules.cel;

import com.google.re2j.PatternSyntaxException;
import dev.cel.bundle.Cel;
import dev.cel.bundle.CelFactory;
import dev.cel.common.CelAbstractSyntaxTree;
import dev.cel.common.CelOptions;
import dev.cel.common.CelValidationException;
import dev.cel.common.ast.CelExpr;
import dev.cel.common.navigation.CelNavigableAst;
import dev.cel.common.navigation.CelNavigableExpr;
import dev.cel.common.types.CelType;
import dev.cel.common.types.SimpleType;
import dev.cel.common.values.NullValue;
import dev.cel.extensions.CelExtensions;
import dev.cel.extensions.CelStringExtensions;
import dev.cel.parser.CelStandardMacro;
import dev.cel.runtime.CelEvaluationException;
import dev.cel.runtime.CelRuntime;
import io.kbguard.rules.format.FormatException;
import io.kbguard.rules.tree.GoPatterns;
import io.kbguard.rules.tree.JsonTrees;
import io.kbguard.rules.tree.Node;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import tools.jackson.databind.JsonNode;

/** A compiled CEL expression. The library is slow to load, and this class is the way into it. */
final class CelExpression<T> {
  private static final int LARGEST_REGEX = 500;
  private static final Cel CEL = environment();

  /** These functions do not look into their arguments. */
  private static final Set<String> SHALLOW =
      Set.of("_[_]", "_[?_]", "_?._", "_?_:_", "hasValue", "value", "or", "orValue", "dyn", "type");

  private final CelRuntime.Program program;
  private final Class<T> type;
  private final Set<Long> operands;
  private final Set<Long> patterns;

  private CelExpression(Node source, Class<T> type, CelType celType) throws FormatException {
    this.type = type;
    try {
      CelAbstractSyntaxTree ast = CEL.compile(source.text()).getAst();
      if (!ast.getResultType().equals(celType) && !ast.getResultType().equals(SimpleType.DYN)) {
        throw new FormatException(
            source,
            "`%s` must give a %s, but gives %s"
                .formatted(source.key(), celType.name(), ast.getResultType().name()));
      }
      program = CEL.createProgram(ast);
      operands = operandsIn(ast);
      patterns = patternsIn(ast);
    } catch (CelValidationException | CelEvaluationException e) {
      throw new FormatException(
          source, "`" + source.key() + "` is not valid CEL:\n" + e.getMessage());
    }
  }

  static CelExpression<Boolean> condition(Node source) throws FormatException {
    return new CelExpression<>(source, Boolean.class, SimpleType.BOOL);
  }

  static CelExpression<String> text(Node source) throws FormatException {
    return new CelExpression<>(source, String.class, SimpleType.STRING);
  }

  private static Cel environment() {
    // One call of these can make a result far larger than its arguments, before it is paid for.
    Set<CelStringExtensions.Function> bounded =
        EnumSet.complementOf(
            EnumSet.of(
                CelStringExtensions.Function.REPLACE,
                CelStringExtensions.Function.FORMAT,
                CelStringExtensions.Function.JOIN));
    CelStringExtensions strings = CelExtensions.strings(bounded);
    return CelFactory.standardCelBuilder()
        .setOptions(
            CelOptions.current()
                .enableHeterogeneousNumericComparisons(true)
                .comprehensionMaxIterations((int) CostBudget.LIMIT)
                .maxRegexProgramSize(LARGEST_REGEX)
                .build())
        .setStandardMacros(CelStandardMacro.STANDARD_MACROS)
        .addCompilerLibraries(strings, CelExtensions.optional())
        .addRuntimeLibraries(strings, CelExtensions.optional())
        .addVar("object", SimpleType.DYN)
        .addVar("item", SimpleType.DYN)
        .addVar("kubeblocks", SimpleType.STRING)
        .build();
  }

  private static Set<Long> operandsIn(CelAbstractSyntaxTree ast) {
    return CelNavigableAst.fromAst(ast)
        .getRoot()
        .allNodes()
        .filter(node -> node.getKind() == CelExpr.ExprKind.Kind.CALL)
        .filter(node -> !SHALLOW.contains(node.expr().call().function()))
        .flatMap(CelNavigableExpr::children)
        .filter(node -> !isAccumulator(node.expr()))
        .map(CelNavigableExpr::id)
        .collect(Collectors.toUnmodifiableSet());
  }

  /** The library measures an expression for {@code matches} only after it has compiled it. */
  private static Set<Long> patternsIn(CelAbstractSyntaxTree ast) {
    return CelNavigableAst.fromAst(ast)
        .getRoot()
        .allNodes()
        .map(node -> node.expr().callOrDefault())
        .filter(call -> call.function().equals("matches"))
        .map(call -> call.args().get(call.args().size() - 1).id())
        .collect(Collectors.toUnmodifiableSet());
  }

  /** A macro appends to its result in place. */
  private static boolean isAccumulator(CelExpr expr) {
    return expr.identOrDefault().name().startsWith("@");
  }

  /** Converts a tree into the values that CEL computes with. A null field is an absent one. */
  static Object valueOf(Node node) {
    if (node.isMap()) {
      Map<String, Object> map = new LinkedHashMap<>();
      node.fields().stream()
          .filter(Node::isPresent)
          .forEach(field -> map.put(field.key(), valueOf(field)));
      return map;
    }
    if (node.isList()) {
      return node.items().stream().map(CelExpression::valueOf).toList();
    }
    if (node.isString()) {
      return node.text();
    }
    JsonNode scalar = JsonTrees.toJson(node);
    if (scalar.isIntegralNumber()) {
      return scalar.longValue();
    }
    if (scalar.isNumber()) {
      return scalar.doubleValue();
    }
    return scalar.isBoolean() ? scalar.booleanValue() : NullValue.NULL_VALUE;
  }

  T evaluate(Map<String, Object> variables, CostBudget budget) throws FormatException {
    Object result;
    try {
      result =
          program.trace(
              variables,
              (expr, value) -> {
                if (operands.contains(expr.id())) {
                  budget.read(value);
                } else {
                  budget.step();
                }
                if (patterns.contains(expr.id()) && value instanceof String pattern) {
                  GoPatterns.requireSmall(pattern);
                }
              });
    } catch (CelEvaluationException | IllegalStateException | PatternSyntaxException e) {
      result = e;
    }
    // `||` and `exists` swallow errors, that of the budget too.
    if (budget.isSpent()) {
      throw new FormatException("it costs more than the limit of " + CostBudget.LIMIT);
    }
    if (!type.isInstance(result)) {
      throw new FormatException(
          result instanceof Exception failure
              ? String.valueOf(failure.getMessage())
                  .replaceFirst("^evaluation error( at \\S+)?: ", "")
              : "the result is not a " + type.getSimpleName().toLowerCase(Locale.ROOT));
    }
    return type.cast(result);
  }
}
