package dev.tessera.spark.executor;

import dev.tessera.cuda.Cuda;
import dev.tessera.error.TesseraException;
import dev.tessera.runtime.Accelerator;
import dev.tessera.settings.Setting;
import dev.tessera.settings.Settings;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;

/** An executor's GPUs, opened at first use. One that has failed is never tried again. */
final class GpuPool implements AutoCloseable {
  /** The GPUs for a run, and the cause of each that it goes without. */
  record Choice(List<Accelerator> gpus, List<String> problems) {}

  private final boolean local;
  private final Set<String> assigned = new LinkedHashSet<>();
  private final Map<String, Accelerator> opened = new HashMap<>();
  private final Map<String, String> refused = new HashMap<>();

  GpuPool(boolean local) {
    this.local = local;
  }

  /** Adds addresses that Spark gave this executor or one of its tasks. */
  synchronized void assign(List<String> addresses) {
    assigned.addAll(addresses);
  }

  synchronized Choice choose(Settings settings) {
    if (settings.get(Setting.DEVICE) == Setting.Device.CPU) {
      return new Choice(List.of(), List.of(Setting.DEVICE.key() + " is cpu"));
    }
    List<String> addresses;
    try {
      addresses = addresses(settings);
    } catch (TesseraException e) {
      return new Choice(List.of(), List.of(String.valueOf(e.getMessage())));
    }
    int wanted = settings.get(Setting.GPUS).orElse(Integer.MAX_VALUE);
    Choice choice = new Choice(new ArrayList<>(), new ArrayList<>());
    for (String address : addresses) {
      if (choice.gpus.size() < wanted) offer(address, settings, choice);
    }
    return choice;
  }

  @Override
  public synchronized void close() {
    opened.values().forEach(Accelerator::close);
  }

  private List<String> addresses(Settings settings) {
    if (!assigned.isEmpty()) return List.copyOf(assigned);
    if (local || settings.get(Setting.GPUS).isPresent()) {
      return IntStream.range(0, Cuda.deviceCount()).mapToObj(String::valueOf).toList();
    }
    throw new TesseraException(
        "Spark assigned no GPU; set spark.executor.resource.gpu.amount,"
            + " spark.executor.resource.gpu.discoveryScript and spark.task.resource.gpu.amount");
  }

  private void offer(String address, Settings settings, Choice choice) {
    if (!opened.containsKey(address) && !refused.containsKey(address)) open(address, settings);
    Accelerator gpu = opened.get(address);
    if (gpu == null) {
      choice.problems.add(refused.get(address));
    } else if (gpu.failure() != null) {
      choice.problems.add(gpu.label() + " was dropped: " + gpu.failure());
    } else {
      choice.gpus.add(gpu);
    }
  }

  private void open(String address, Settings settings) {
    if (!address.matches("\\d{1,4}")) {
      refused.put(address, "the GPU address '" + address + "' is not a device index");
      return;
    }
    try {
      long maxBytes = settings.get(Setting.GPU_MEMORY).orElse(Long.MAX_VALUE);
      opened.put(address, Cuda.open(Integer.parseInt(address), maxBytes));
    } catch (TesseraException e) {
      refused.put(address, e.getMessage());
    }
  }
}
