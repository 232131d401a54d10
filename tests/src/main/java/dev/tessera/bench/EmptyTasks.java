package dev.tessera.bench;

import dev.tessera.graph.Access;
import dev.tessera.graph.Codelet;
import dev.tessera.graph.ElementType;
import dev.tessera.graph.Program;
import dev.tessera.runtime.RunOptions;
import dev.tessera.schedule.Policy;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Stream;

/** The cost of a task that does nothing, from its submission to its end. Arguments: TASKS RUNS. */
public final class EmptyTasks {
  private static final Codelet NOTHING = Codelet.named("nothing").cpu(call -> {});

  private EmptyTasks() {}

  public static void main(String[] arguments) {
    int tasks = Integer.parseInt(arguments[0]);
    int runs = Integer.parseInt(arguments[1]);
    Map<String, Double> figures = new HashMap<>();
    try (Standalone runtime = new Standalone()) {
      for (int handles : new int[] {0, 3}) {
        Runnable run =
            () -> {
              try (Standalone.Done done =
                  runtime.run(program(tasks, handles), RunOptions.onCores(Policy.AUTO))) {
                figures.put(
                    "tasksRun" + handles, (double) done.usage().tasks().getOrDefault("cpu", 0L));
              }
            };
        figures.put("micros" + handles, Figures.warmSeconds(runs / 2, runs, run) / tasks * 1e6);
      }
    }
    Figures.print(figures);
  }

  /** As in StarPU's test, every task updates the same handles. */
  private static Program program(int tasks, int handles) {
    return graph -> {
      Access[] accesses =
          Stream.generate(() -> graph.create(ElementType.FLOAT, 16, 0).readWrite())
              .limit(handles)
              .toArray(Access[]::new);
      for (int i = 0; i < tasks; i++) graph.submit(NOTHING.on(accesses));
    };
  }
}
