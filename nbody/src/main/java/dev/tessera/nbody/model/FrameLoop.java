package dev.tessera.nbody.model;

import dev.tessera.graph.Handle;
import dev.tessera.graph.Program;
import dev.tessera.graph.TaskGraph;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;

/** Submits the tasks that make some frames from others. A frame is a handle for each block. */
@FunctionalInterface
public interface FrameLoop extends Serializable {
  /** It may write, return or discard the handles that it is given. */
  List<Handle[]> submit(TaskGraph graph, List<Handle[]> frames);

  /** Takes some steps in place. */
  @FunctionalInterface
  interface Steps {
    void take(long from, long to);
  }

  /** Goes from a step to each stop in turn, and returns the frame at each. */
  static List<Handle[]> atStops(
      TaskGraph graph, Handle[] states, long from, List<Long> stops, Steps steps) {
    List<Handle[]> frames = new ArrayList<>();
    for (int i = 0; i < stops.size(); i++) {
      steps.take(i == 0 ? from : stops.get(i - 1), stops.get(i));
      frames.add(i == stops.size() - 1 ? states : Blocks.copy(graph, states));
    }
    return frames;
  }

  /** For a bare runtime or a simulator, whose first input is one frame. */
  default Program asProgram(BlockCut blocks) {
    return graph -> blocks.keep(graph, submit(graph, blocks.input(graph, 0, 1, Frame.WIDTH)));
  }
}
