package dev.tessera.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.tessera.cuda.KernelSources;
import dev.tessera.cuda.Nvrtc;
import dev.tessera.examples.HeatStencil;
import dev.tessera.formula.Formula;
import dev.tessera.formula.kernel.Aggregate;
import dev.tessera.formula.kernel.CudaLoop;
import dev.tessera.formula.kernel.FormulaOperand;
import dev.tessera.graph.CudaKernel;
import dev.tessera.graph.ElementType;
import dev.tessera.graph.Handle;
import dev.tessera.kit.BareCard;
import dev.tessera.kit.Formulas;
import dev.tessera.spark.executor.GpuProbe;
import dev.tessera.testing.CudaDouble;
import dev.tessera.testing.Project;
import java.io.File;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.commons.io.FileUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class GpuKitTest {
  private static final List<String> ARCHITECTURES =
      List.of("sm_75", "sm_80", "sm_86", "sm_89", "sm_90");

  @TempDir Path folder;

  @Test
  void theKitPacksSmallAndPassesOnAHostWithOnlyCuda13() throws IOException {
    CudaDouble.require();
    Path kit = folder.resolve("the kit");
    Path out = folder.resolve("out");
    String pack = Project.ROOT.resolve("tests/gpu-kit/pack").toString();
    Outcome packed = Outcome.of(Map.of(), pack, "--no-build", kit.toString());
    assertThat(packed.status()).as(packed.err()).isZero();
    assertThat(FileUtils.sizeOfDirectory(kit.toFile())).isLessThan(64 << 20);

    Map<String, String> host =
        Map.of(
            "LD_LIBRARY_PATH",
            driver().toString(),
            "PYTHONPATH",
            packagesWithCuda13().toString(),
            "PATH",
            pythonWithAPeer() + File.pathSeparator + System.getenv("PATH"),
            "CUDA_DOUBLE_DEVICES",
            "2",
            "JAVA_TOOL_OPTIONS",
            "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC",
            "OUT",
            out.toString());
    Outcome ran = Outcome.of(host, kit.resolve("run").toString(), "--order", "256");
    assertThat(ran.status()).as(ran.out()).isZero();
    assertThat(out.resolve("log.txt")).hasContent(ran.out());
    assertThat(ran.out()).contains("Bridging to CUDA 13").doesNotContain("CUDA double:");
    assertThat(ran.out().lines())
        .last()
        .asString()
        .matches("CUDA_DOUBLE_TIMED=([\\d.]+,){3}4,[\\d.]+ CUDA_DOUBLE_MEMORY_MB=1024");

    Map<String, String> figures = figuresIn(out.resolve("figures.tsv"));
    assertThat(figures.values().stream().filter("ok"::equals)).hasSizeGreaterThanOrEqualTo(184);
    for (String name :
        List.of(
            "fp64 gemm, host to host",
            "fp32 cholesky, cached",
            "fp32 cholesky, cached, all cards",
            "fp64 cholesky, cached, tile 128",
            "fp32 gemm, cached, streams 8",
            "fp32 gravity, share of peak",
            "copy between cards",
            "pinning")) {
      assertThat(figures.get(name)).as(name).matches("[\\d.]+");
    }
    assertThat(Double.valueOf(figures.get("fp32 gemm, cached, over PyTorch's")))
        .isCloseTo(2 * Double.parseDouble(figures.get("fp32 gemm, cached")), withinPercentage(1));
    assertThat(out.toFile().list()).hasSize(6);
    assertThat(
            new ObjectMapper()
                .readTree(out.resolve("fp32-cholesky.trace.json").toFile())
                .findValuesAsText("name"))
        .contains("potrf");
  }

  /** NVIDIA's own compiler needs no card. It runs in a process that has not loaded the double's. */
  @Test
  void theRealCompilerTakesEveryKernelForEveryArchitecture() {
    String library = System.getenv().getOrDefault("TESSERA_NVRTC", "");
    Project.require(
        Files.isRegularFile(Path.of(library)), "TESSERA_NVRTC must name NVRTC 12's libnvrtc.so.12");
    assertThat(KernelSources.all().stream().map(CudaKernel::source).collect(Collectors.joining()))
        .contains("potrf_panel", "fold_all", "attract", "mobility");
    Outcome outcome =
        Outcome.of(
            Map.of("LD_LIBRARY_PATH", Path.of(library).getParent().toString()),
            "java",
            "-cp",
            System.getProperty("java.class.path"),
            CompileAll.class.getName());
    assertThat(outcome.status()).as(outcome.err()).isZero();
    assertThat(outcome.out().lines())
        .hasSize(ARCHITECTURES.size() * CompileAll.kernels().size())
        .containsOnly("ELF");
  }

  private Path driver() throws IOException {
    Path driver = Files.createDirectory(folder.resolve("driver"));
    Files.copy(CudaDouble.FOLDER.resolve("libcuda.so.1"), driver.resolve("libcuda.so.1"));
    return driver;
  }

  /** PyTorch needs a card, so this Python answers for the peer with one figure. */
  private Path pythonWithAPeer() throws IOException {
    Path bin = Files.createDirectory(folder.resolve("bin"));
    String script =
        """
        #!/usr/bin/env bash
        if [[ $1 == */torch_peer.py ]]; then printf '%s gemm, cached\\t0.5\\n' "$2"; exit; fi
        PATH=${PATH#*:} exec python3 "$@"
        """;
    assertThat(Files.writeString(bin.resolve("python3"), script).toFile().setExecutable(true))
        .isTrue();
    return bin;
  }

  /** The double's libraries under the next names, which are also the versions of their symbols. */
  private Path packagesWithCuda13() throws IOException {
    Path packages = folder.resolve("packages");
    Path libraries = Files.createDirectories(packages.resolve("nvidia/cu13/lib"));
    for (String name : List.of("libcublas.so.1", "libnvrtc.so.1")) {
      String bytes =
          Files.readString(CudaDouble.FOLDER.resolve(name + 2), StandardCharsets.ISO_8859_1);
      Files.writeString(
          libraries.resolve(name + 3),
          bytes.replace(name + 2, name + 3),
          StandardCharsets.ISO_8859_1);
    }
    return packages;
  }

  private static Map<String, String> figuresIn(Path file) throws IOException {
    List<String> lines = Files.readAllLines(file);
    assertThat(lines.get(0)).startsWith("tessera-kit\t1\t");
    return lines.stream()
        .map(line -> line.split("\t", -1))
        .collect(Collectors.toMap(cells -> cells[0], cells -> cells[1]));
  }

  static final class CompileAll {
    private CompileAll() {}

    static List<CudaKernel> kernels() {
      List<CudaKernel> kernels = new ArrayList<>(KernelSources.all());
      kernels.add(GpuProbe.SQUARES);
      kernels.add(BareCard.KERNELS);
      kernels.add(new CudaKernel(HeatStencil.CUDA, "diffuse"));
      Handle any = new Floats(ElementType.FLOAT, 1, 0);
      FormulaOperand numbers = FormulaOperand.numbers(any);
      kernels.add(CudaLoop.of(Formulas.OF_AN_ENTRY.translation(), List.of(numbers, numbers)));
      Formula ofArrays =
          Formula.of(List.of("x"), List.of("y[2]"), Map.of(), "y[1] = x[length(x) - 1];");
      FormulaOperand strided =
          FormulaOperand.arrays(any, new FormulaOperand.Strides(0, 2, 0, 1, 2));
      kernels.add(
          CudaLoop.of(
              ofArrays.translation(), List.of(new FormulaOperand(any, any, null), strided)));
      kernels.add(Aggregate.MIN.kernelFor(ElementType.BYTE));
      return kernels;
    }

    private record Floats(ElementType type, int length, int owner) implements Handle {}

    public static void main(String[] arguments) {
      for (String architecture : ARCHITECTURES) {
        for (CudaKernel kernel : kernels()) {
          byte[] cubin = Nvrtc.compile(kernel, architecture).cubin();
          System.out.println(new String(cubin, 1, 3, StandardCharsets.US_ASCII));
        }
      }
    }
  }
}
