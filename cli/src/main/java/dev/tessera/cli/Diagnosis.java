package dev.tessera.cli;

import com.sun.management.HotSpotDiagnosticMXBean;
import dev.tessera.dense.cpu.BlasProvider;
import dev.tessera.settings.Setting;
import dev.tessera.settings.Settings;
import dev.tessera.spark.Engine;
import dev.tessera.spark.executor.ExecutorFacts;
import dev.tessera.spark.executor.ExecutorHost;
import java.io.Serializable;
import java.lang.management.ManagementFactory;
import java.util.List;

/** What one executor has, and the cause of each fallback. */
record Diagnosis(ExecutorFacts facts, String blas, List<String> blasProblems, int vectorBits)
    implements Serializable {

  static List<Diagnosis> ofExecutors(Engine engine) {
    Settings settings = engine.settings();
    return engine.cluster().onEachExecutor(() -> here(settings));
  }

  private static Diagnosis here(Settings settings) {
    Setting.BlasChoice choice = settings.get(Setting.BLAS);
    String blas = BlasProvider.get(choice).describe();
    return new Diagnosis(
        ExecutorHost.configured(settings).facts(settings),
        blas,
        BlasProvider.problem(choice).map(why -> "Using " + blas + ": " + why + ".").stream()
            .toList(),
        jitVectorBits());
  }

  private static int jitVectorBits() {
    HotSpotDiagnosticMXBean jvm =
        ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class);
    return Byte.SIZE * Integer.parseInt(jvm.getVMOption("MaxVectorSize").getValue());
  }
}
