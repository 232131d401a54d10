package dev.tessera.connect;

import dev.tessera.error.BadInputException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.lang3.ClassUtils;
import org.apache.spark.annotation.DeveloperApi;
import org.jspecify.annotations.Nullable;

/** All that a client may call: the public methods that these classes declare. */
final class CallableApi {
  private static final Set<String> CLASSES =
      Stream.of(
              "Tessera formula.Formula table.Table",
              "dense.TiledMatrix dense.Rows dense.Cholesky dense.MixedSolution dense.Eigenpairs",
              "dense.Linalg dense.Lu dense.Qr dense.LeastSquares dense.Svd dense.Pca",
              "dense.Kernel dense.GaussianProcess dense.ProcessOptions dense.CompressedCholesky",
              "nbody.Bodies nbody.Schedule nbody.Gravity nbody.Brownian nbody.Integrator",
              "nbody.Noise nbody.Solver nbody.Trajectory",
              "collectives.DistributedArray collectives.Collective",
              "metrics.Metrics metrics.Region metrics.scaling.Resource",
              // The Python package's own helpers.
              "spark.SessionBridge table.python.TableBridge dense.NumpyBridge",
              "dense.ProcessBridge collectives.python.ArrayFiles cli.Diagnosis")
          .flatMap(line -> Stream.of(line.split(" ", -1)))
          .map(name -> "dev.tessera." + name)
          .collect(Collectors.toSet());

  private CallableApi() {}

  static Method ofClass(String name, String method, List<@Nullable Object> arguments) {
    if (!CLASSES.contains(name)) throw refusal(name, method);
    try {
      return find(Stream.of(Class.forName(name)), true, method, arguments, name);
    } catch (ClassNotFoundException e) {
      throw new IllegalStateException(e);
    }
  }

  static Method ofObject(Object target, String method, List<@Nullable Object> arguments) {
    Class<?> type = target.getClass();
    Stream<Class<?>> types =
        Stream.concat(Stream.of(type), ClassUtils.getAllInterfaces(type).stream());
    return find(types, false, method, arguments, type.getName());
  }

  private static Method find(
      Stream<Class<?>> types,
      boolean isStatic,
      String name,
      List<@Nullable Object> arguments,
      String owner) {
    List<Method> named =
        types
            .filter(type -> CLASSES.contains(type.getName()))
            .flatMap(type -> Arrays.stream(type.getMethods()))
            .filter(method -> method.getName().equals(name))
            .filter(method -> Modifier.isStatic(method.getModifiers()) == isStatic)
            .filter(
                method ->
                    name.equals("toString")
                        || CLASSES.contains(method.getDeclaringClass().getName()))
            .filter(method -> !method.isAnnotationPresent(DeveloperApi.class))
            .toList();
    if (named.isEmpty()) throw refusal(owner, name);
    return named.stream()
        .filter(method -> takes(method, arguments))
        .findFirst()
        .orElseThrow(
            () -> new BadInputException("An argument of " + name + " has the wrong type."));
  }

  private static boolean takes(Method method, List<@Nullable Object> arguments) {
    Class<?>[] given = ClassUtils.toClass(arguments.toArray());
    Class<?>[] wanted = method.getParameterTypes();
    return given.length == wanted.length
        && IntStream.range(0, given.length)
            .allMatch(at -> ClassUtils.isAssignable(given[at], wanted[at], true));
  }

  private static BadInputException refusal(String owner, String method) {
    return new BadInputException(
        "Over Spark Connect, only Tessera's public API can be called, and %s.%s is not part of it."
            .formatted(owner, method));
  }
}
