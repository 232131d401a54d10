package dev.tessera.spark.executor;

import static org.assertj.core.api.Assertions.assertThat;

import org.apache.spark.SparkConf;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ResourcesTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "local | '' | 1",
        "local[7] | '' | 7",
        "local[3,4] | '' | 3",
        "yarn | YarnCoarseGrainedExecutorBackend --executor-id 3 --cores 48 --app-id a | 48",
        "spark://master:7077 | '' | 1"
      })
  void coresComeFromTheMasterOrTheCommandLine(String master, String commandLine, int cores) {
    assertThat(Resources.cores(new SparkConf(false).setMaster(master), commandLine))
        .isEqualTo(cores);
  }

  @ParameterizedTest
  @CsvSource({"16g, 16384", "16384, 16384", "512m, 512"})
  void theBudgetFitsTheContainersOverhead(String overhead, long mebibytes) {
    SparkConf conf =
        new SparkConf(false)
            .setMaster("yarn")
            .set("spark.executor.memory", "4g")
            .set("spark.executor.memoryOverhead", overhead);
    assertThat(Resources.defaultBudget(conf, 4))
        .isBetween((mebibytes << 20) / 4, (mebibytes - 384) << 20);
  }
}
