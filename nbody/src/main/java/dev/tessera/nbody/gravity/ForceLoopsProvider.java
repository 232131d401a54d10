package dev.tessera.nbody.gravity;

import com.sun.management.HotSpotDiagnosticMXBean;
import dev.tessera.graph.ElementType;
import java.lang.management.ManagementFactory;
import java.util.Optional;
import java.util.function.Supplier;

/** Picks this JVM's inner loops, once. Those on the Vector API are loaded by name. */
public final class ForceLoopsProvider {
  public static final String VECTOR_FLAG = "--add-modules=jdk.incubator.vector";

  private static final Optional<String> PROBLEM = findProblem();
  private static final ThreadLocal<ForceLoops> DOUBLES =
      perThread(ForceLoops.class, "DoubleForceLoops", PlainForceLoops::new);
  private static final ThreadLocal<ForceLoops> FLOATS =
      perThread(ForceLoops.class, "FloatForceLoops", PlainForceLoops::new);

  private ForceLoopsProvider() {}

  /** The loops in use, such as "Vector API, 256 bits". */
  public static String describe() {
    return ofThisThread(ElementType.DOUBLE) instanceof PlainForceLoops
        ? "plain loops"
        : ofThisThread(ElementType.DOUBLE).toString();
  }

  /** Why the Vector API is not in use, with the cure. */
  public static Optional<String> problem() {
    return PROBLEM.map(cause -> "Gravity runs on plain loops, at about half speed: " + cause + ".");
  }

  static ForceLoops ofThisThread(ElementType type) {
    return (type == ElementType.DOUBLE ? DOUBLES : FLOATS).get();
  }

  /** Each thread's loops: a class of the package "vector" beside their interface, or plain ones. */
  public static <T> ThreadLocal<T> perThread(Class<T> kind, String name, Supplier<T> plain) {
    return ThreadLocal.withInitial(() -> PROBLEM.isEmpty() ? vectorised(kind, name) : plain.get());
  }

  static <T> T vectorised(Class<T> kind, String name) {
    try {
      return Class.forName(kind.getPackageName() + ".vector." + name)
          .asSubclass(kind)
          .getConstructor()
          .newInstance();
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException(e);
    }
  }

  /** Where the JIT cannot turn the Vector API into instructions, it is a hundred times slower. */
  private static Optional<String> findProblem() {
    if (ModuleLayer.boot().findModule("jdk.incubator.vector").isEmpty()) {
      return Optional.of(
          "add %s to spark.executor.extraJavaOptions or, in local mode, to the driver's"
              .formatted(VECTOR_FLAG));
    }
    if (!option("TieredStopAtLevel").equals("4")) {
      return Optional.of("HotSpot's optimizing compiler is off; see -XX:TieredStopAtLevel");
    }
    return option("UseFMA").equals("true")
        ? Optional.empty()
        : Optional.of("this processor has no fused multiply-add");
  }

  private static String option(String name) {
    HotSpotDiagnosticMXBean jvm =
        ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class);
    try {
      return jvm == null ? "" : jvm.getVMOption(name).getValue();
    } catch (IllegalArgumentException absent) {
      return "";
    }
  }
}
