package dev.tessera.nbody.model;

import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** The physics of a simulation, as the code that runs, saves and resumes it sees it. */
public interface Model {
  BlockCut blocks();

  Motion motion();

  /** The names of what {@link #measure} finds. */
  List<String> quantities();

  /**
   * The quantities of each frame.
   *
   * @param frames as much of them as the driver has
   * @param onFrames runs a loop on these frames, and collects what it gives by {@link BlockCut#key}
   */
  List<double[]> measure(List<Frame> frames, Function<FrameLoop, Map<Long, ByteBuffer>> onFrames);
}
