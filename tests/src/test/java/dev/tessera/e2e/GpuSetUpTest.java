package dev.tessera.e2e;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tessera.cuda.Cuda;
import dev.tessera.error.TesseraException;
import dev.tessera.testing.CudaDouble;
import dev.tessera.testing.Project;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Hosts that have the driver on their library path, and the rest of CUDA elsewhere or nowhere. */
class GpuSetUpTest {
  private static final String CUBLAS = "libcublas.so.12";
  private static final String NVRTC = "libnvrtc.so.12";

  @TempDir Path folder;
  private final Map<String, String> host = new HashMap<>();
  private Path packages;

  /** The first Python on the path is that of a new virtual environment. */
  @BeforeEach
  void aHostWithOnlyTheDriver() throws IOException {
    CudaDouble.require();
    install("libcuda.so.1", folder.resolve("driver"));
    Path environment = folder.resolve("my env");
    Project.require(
        Outcome.of(
                    Map.of(),
                    "env",
                    "python3",
                    "-m",
                    "venv",
                    "--without-pip",
                    environment.toString())
                .status()
            == 0,
        "Python 3, with venv");
    packages = environment.resolve("lib").toFile().listFiles()[0].toPath().resolve("site-packages");
    host.put("LD_LIBRARY_PATH", folder.resolve("driver").toString());
    host.put("PATH", environment.resolve("bin") + File.pathSeparator + System.getenv("PATH"));
    List.of("PYSPARK_PYTHON", "VIRTUAL_ENV", "CONDA_PREFIX").forEach(name -> host.put(name, ""));
  }

  @Test
  void doctorFindsPipsLibrariesOnAnExecutorAndTriesTheCard() throws IOException {
    installWheels();
    JsonNode gpu =
        doctor("--master=local-cluster[1,1,1024]", "--gpus=1", "--device=gpu")
            .json(0)
            .at("/executors/0/gpus/0");
    assertThat(gpu.fieldNames()).toIterable().startsWith("label", "model", "budgetBytes");
    assertThat(gpu.get("kernelCheck").asText()).isEqualTo("passed");
    assertThat(gpu.get("fp32Gflops").asDouble()).isPositive();
    assertThat(gpu.get("fp64Gflops").asDouble()).isPositive();
  }

  @Test
  void doctorFailsACardThatIsNewerThanItsCompilerAndGivesTheCure() throws IOException {
    installWheels();
    // An NVRTC that is older than the card refuses the option that names it.
    Path compiler = packages.resolve("nvidia/cuda_nvrtc/lib").resolve(NVRTC);
    String bytes = Files.readString(compiler, ISO_8859_1);
    Files.writeString(
        compiler, bytes.replace("gpu-architecture=", "gpu-architecture?"), ISO_8859_1);
    host.put("XDG_CACHE_HOME", folder.toString());
    assertThat(doctor("--device=gpu").json(1).get("error").asText())
        .contains(
            "no usable GPU",
            "gpu0 was dropped",
            "NVRTC_ERROR_INVALID_OPTION for sm_75",
            "-m pip install --upgrade nvidia-cublas-cu12 nvidia-cuda-nvrtc-cu12`");
  }

  @Test
  @Tag("long")
  void onASimulatedCardDoctorMakesNoCheck() throws IOException {
    installWheels();
    host.put("CUDA_DOUBLE_TIMED", "8,0.25,12,40,300");
    JsonNode gpu = doctor().json(0).at("/executors/0/gpus/0");
    assertThat(gpu.get("kernelCheck").asText()).isEqualTo("not made");
    assertThat(gpu.get("fp64Gflops").asDouble()).isPositive();
  }

  @Test
  void aMissingLibraryIsNamedWithTheCommandThatBringsIt() throws IOException {
    assumeFalse(load().contains(CUBLAS + "\n"), "this machine has a cuBLAS 12 of its own");
    assertThat(load())
        .contains(
            "cannot load cuBLAS 12 (libcublas.so.12: cannot open shared object file",
            "`'"
                + folder
                + "/my env/bin/python3' -m pip install nvidia-cublas-cu12 nvidia-cuda-nvrtc-cu12`");
    Path cutShort = Files.createDirectories(packages.resolve("nvidia/cublas/lib")).resolve(CUBLAS);
    Files.writeString(cutShort, "\177ELF");
    assertThat(load()).contains(cutShort + ": file too short");
  }

  @Test
  void whatTheLibrariesLoadInTurnIsFoundBesideThem() throws IOException {
    installWheels();
    Path products = packages.resolve("nvidia/cublas/lib/libcublasLt.so.12");
    Path builtins = packages.resolve("nvidia/cuda_nvrtc/lib/libnvrtc-builtins.so.12.9");
    for (Path companion : List.of(products, builtins)) {
      Outcome.of(Map.of(), "cc", "-shared", "-xc", "/dev/null", "-o", companion.toString());
    }
    assertThat(load()).contains("devices: 1", products.toString(), builtins.toString());
  }

  @Test
  void condasLibrariesAreFoundAndTheLibraryPathComesFirst() throws IOException {
    Path conda = folder.resolve("conda/lib");
    install(CUBLAS, conda);
    install(NVRTC, conda);
    host.put("CONDA_PREFIX", conda.getParent().toString());
    install(NVRTC, folder.resolve("driver"));
    assertThat(load())
        .contains("devices: 1", conda.resolve(CUBLAS).toString(), "driver/" + NVRTC)
        .doesNotContain(conda.resolve(NVRTC).toString());
  }

  @Test
  void aFileThatAnotherExecutorIsStillUnpackingIsLeftAlone() throws IOException {
    installWheels();
    Path half = folder.resolve("tmp/libJCudaDriver-12.6.0-linux-x86_64.so");
    Files.createDirectories(half.getParent());
    Files.writeString(half, "\177ELF");
    assertThat(load()).contains("devices: 1", half.getFileName().toString());
    assertThat(half.getParent().toFile().listFiles()).containsExactly(half.toFile());
    assertThat(half).hasContent("\177ELF");
  }

  private Outcome doctor(String... flags) {
    return Outcome.of(
        host,
        Stream.of(List.of(Outcome.LAUNCHER, "doctor", "--json"), List.of(flags))
            .flatMap(List::stream)
            .toArray(String[]::new));
  }

  private String load() throws IOException {
    Outcome outcome =
        Outcome.of(
            host,
            "java",
            "-XX:TieredStopAtLevel=1",
            "-Djava.io.tmpdir=" + Files.createDirectories(folder.resolve("tmp")),
            "-cp",
            System.getProperty("java.class.path"),
            Load.class.getName());
    assertThat(outcome.status()).as(outcome.err()).isZero();
    return outcome.out();
  }

  private void installWheels() throws IOException {
    install(CUBLAS, packages.resolve("nvidia/cublas/lib"));
    install(NVRTC, packages.resolve("nvidia/cuda_nvrtc/lib"));
  }

  private static void install(String library, Path into) throws IOException {
    Files.copy(CudaDouble.FOLDER.resolve(library), Files.createDirectories(into).resolve(library));
  }

  /** Prints how loading went, and every file that is then mapped. */
  static final class Load {
    private Load() {}

    public static void main(String[] arguments) throws IOException {
      try {
        System.out.println("devices: " + Cuda.deviceCount());
      } catch (TesseraException e) {
        System.out.println(e.getMessage());
      }
      System.out.println(Files.readString(Path.of("/proc/self/maps")));
    }
  }
}
