package dev.tessera.nbody.gravity;

import dev.tessera.graph.ElementType;
import dev.tessera.graph.Handle;
import dev.tessera.graph.TaskGraph;
import dev.tessera.nbody.model.RealArrays;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/**
 * The accelerations that one force evaluation gives each block, in the order in which they are
 * added. Parts are small and many, so all those that go from one rank to another travel as one.
 */
final class PartialAccelerations {
  /** The elements of a handle from an offset on. */
  record Part(Handle handle, int offset) {}

  private record Route(int from, int to) {}

  private record Place(int block, int position) {}

  /** A longer bundle would save no time, and could outgrow a handle. */
  private static final int MOST_BUNDLED_ELEMENTS = 1 << 18;

  private final TaskGraph graph;
  private final ElementType type;
  private final List<List<Part>> byBlock;
  private final Map<Route, List<Place>> waiting = new LinkedHashMap<>();
  private final Set<Handle> live = new LinkedHashSet<>();

  PartialAccelerations(TaskGraph graph, ElementType type, int blocks) {
    this.graph = graph;
    this.type = type;
    byBlock = Stream.<List<Part>>generate(ArrayList::new).limit(blocks).toList();
  }

  /** A new part, for a task on one rank to write and a block on another, or the same, to get. */
  Handle add(int block, int length, int from, int to) {
    Handle part = graph.create(type, length, from);
    if (from != to) {
      waiting
          .computeIfAbsent(new Route(from, to), route -> new ArrayList<>())
          .add(new Place(block, byBlock.get(block).size()));
    }
    byBlock.get(block).add(new Part(part, 0));
    live.add(part);
    return part;
  }

  /** Called once every part's task has been submitted. */
  void bundle() {
    waiting.forEach(
        (route, places) -> {
          int longest =
              places.stream().mapToInt(place -> handleAt(place).length()).max().orElseThrow();
          int count = Math.min(places.size(), MOST_BUNDLED_ELEMENTS / Math.max(1, longest));
          for (int first = 0; count > 1 && first < places.size(); first += count) {
            bundle(places.subList(first, Math.min(first + count, places.size())), route.from);
          }
        });
  }

  List<Part> of(int block) {
    return byBlock.get(block);
  }

  void discard() {
    live.forEach(graph::discard);
  }

  private void bundle(List<Place> places, int rank) {
    List<Handle> parts = places.stream().map(this::handleAt).toList();
    Handle bundle = RealArrays.joined(graph, parts, rank);
    live.add(bundle);
    int offset = 0;
    for (Place place : places) {
      offset +=
          byBlock.get(place.block).set(place.position, new Part(bundle, offset)).handle.length();
    }
  }

  private Handle handleAt(Place place) {
    return byBlock.get(place.block).get(place.position).handle;
  }
}
