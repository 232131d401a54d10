package dev.tessera.nbody.io;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.tessera.error.BadInputException;
import dev.tessera.nbody.model.Frame;
import dev.tessera.spark.CheckpointStore;
import dev.tessera.spark.CheckpointStore.Decoder;
import dev.tessera.spark.CheckpointStore.Manifest;
import dev.tessera.spark.CheckpointStore.StoredFile;
import dev.tessera.spark.HadoopFiles;
import dev.tessera.spark.jobs.Jobs;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.zip.CRC32;
import java.util.zip.CheckedInputStream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.spark.api.java.JavaRDD;

/** A simulation's progress as checkpoints: a file of its state, and then those of its snapshots. */
public final class ProgressFolder {
  /** TNBD, and the version. */
  private static final long MARK_OF_VERSION_1 = 0x544e4244_00000001L;

  private static final String SLICES = "slices-";

  /** An executor holds a file's slices at once. */
  private static final long SLICE_BYTES_PER_FILE = 32 << 20;

  private final String name;
  private final Configuration conf;
  private final Path stateOfVersion1;
  private final CheckpointStore store;

  public ProgressFolder(String name, Configuration conf) {
    this.name = name;
    this.conf = conf;
    stateOfVersion1 = HadoopFiles.writable(HadoopFiles.resolve(name, conf) + "/state.bin", conf);
    // The store deletes numbered folders, and the user's own may have some.
    store = new CheckpointStore(new Path(stateOfVersion1.getParent(), "saved-steps"), conf);
  }

  public SnapshotBatch store(List<Frame> frames) {
    StoredFile file =
        store.write(
            "snapshots-" + frames.get(0).step(),
            out -> {
              out.writeInt(frames.size());
              for (Frame frame : frames) writeFrame(out, frame);
            });
    return new SnapshotBatch.Stored(store, file);
  }

  /** Has executors write snapshots from a step on or, if not kept, the state at it. */
  public SnapshotBatch.Sliced store(JavaRDD<Slice> slices, long step, boolean kept) {
    CheckpointStore into = store;
    String prefix = kept ? SLICES + step : step + "/" + SLICES + step;
    return new SnapshotBatch.Sliced(
        store,
        Jobs.collect(
            slices.mapPartitions(
                all -> {
                  List<StoredFile> files = new ArrayList<>();
                  while (all.hasNext()) {
                    List<Slice> some = new ArrayList<>();
                    for (long bytes = 0; bytes < SLICE_BYTES_PER_FILE && all.hasNext(); ) {
                      some.add(all.next());
                      bytes += (long) Double.BYTES * some.get(some.size() - 1).values().length;
                    }
                    files.add(into.write(prefix, out -> Slice.write(out, some)));
                  }
                  return files.iterator();
                })));
  }

  /** Whether there is a checkpoint that only the driver can resume. */
  public boolean holdsWholeFrames() {
    try {
      Optional<Manifest> latest = store.latest();
      if (latest.isEmpty()) {
        return HadoopFiles.fileSystem(stateOfVersion1, conf).exists(stateOfVersion1);
      }
      return latest.get().files().stream().noneMatch(file -> file.name().contains(SLICES));
    } catch (IOException e) {
      throw unusable(e);
    }
  }

  /** Its batches must be those that {@link #store} made. */
  public void save(Progress progress) {
    long step = progress.frame().step();
    List<StoredFile> files = new ArrayList<>();
    files.add(
        store.write(
            step + "/state",
            out -> {
              writeFrame(out, progress.frame());
              out.writeInt(progress.samples().size());
              for (Sample sample : progress.samples()) sample.writeTo(out);
              if (progress.frame().carried().length > 0) {
                writeDoubles(out, progress.frame().carried());
              }
            }));
    if (progress.sliced() != null) files.addAll(progress.sliced().files());
    progress.batches().forEach(batch -> files.addAll(batch.files()));
    store.commit(step, new Manifest(progress.settings(), files));
    try {
      store.deleteAllBut(step);
    } catch (IOException e) {
      throw unusable(e);
    }
  }

  /** Refuses a checkpoint that is damaged, of a run with other settings, or not to be resumed. */
  public Optional<Progress> load(Map<String, Object> settings, boolean resume) {
    try {
      Optional<Manifest> latest = store.latest();
      if (latest.isEmpty()
          && !HadoopFiles.fileSystem(stateOfVersion1, conf).exists(stateOfVersion1)) {
        return Optional.empty();
      }
      if (!resume) {
        throw new BadInputException(
            name + " already has a checkpoint. Resume from it, or name another folder.");
      }
      Progress saved = latest.isPresent() ? read(latest.get()) : readVersion1();
      Optional<String> difference = CheckpointStore.difference(saved.settings(), settings);
      if (difference.isEmpty()) return Optional.of(saved);
      throw new BadInputException(
          "The checkpoint in %s is of another run: %s.".formatted(name, difference.get()));
    } catch (CheckpointStore.Damaged e) {
      throw new BadInputException(
          e.getMessage() + " Restore it, or start again in an empty folder.", e);
    } catch (IOException e) {
      throw unusable(e);
    }
  }

  static List<Frame> readSnapshots(CheckpointStore store, StoredFile file) {
    Decoder<List<Frame>> frames = in -> readList(in, ProgressFolder::readFrame);
    return store.read(file, file.crc32c() == null ? ofVersion1(frames) : frames);
  }

  static void writeDoubles(DataOutputStream out, double[] values) throws IOException {
    out.writeInt(values.length);
    ByteBuffer bytes = ByteBuffer.allocate(Double.BYTES * values.length);
    bytes.asDoubleBuffer().put(values);
    out.write(bytes.array());
  }

  /** The bytes come first, so that a damaged length takes no more memory than the file holds. */
  static double[] readDoubles(DataInputStream in) throws IOException {
    byte[] bytes = in.readNBytes(Double.BYTES * in.readInt());
    double[] values = new double[bytes.length / Double.BYTES];
    ByteBuffer.wrap(bytes).asDoubleBuffer().get(values);
    return values;
  }

  private Progress read(Manifest manifest) {
    List<SnapshotBatch> batches = new ArrayList<>();
    Map<String, List<StoredFile>> slices = new LinkedHashMap<>();
    List<StoredFile> state = new ArrayList<>();
    for (StoredFile file : manifest.files().subList(1, manifest.files().size())) {
      if (file.name().startsWith(SLICES)) {
        slices.computeIfAbsent(file.name().split("-", 3)[1], step -> new ArrayList<>()).add(file);
      } else if (file.name().contains(SLICES)) {
        state.add(file);
      } else {
        batches.add(new SnapshotBatch.Stored(store, file));
      }
    }
    slices.values().forEach(files -> batches.add(new SnapshotBatch.Sliced(store, files)));
    boolean carries = state.isEmpty() && "adaptive".equals(manifest.identity().get("integrator"));
    return store.read(
        manifest.files().get(0),
        in -> {
          Frame frame = readFrame(in);
          List<Sample> samples = readList(in, Sample::readFrom);
          return new Progress(
              manifest.identity(),
              carries ? new Frame(frame.step(), frame.values(), readDoubles(in)) : frame,
              state.isEmpty() ? null : new SnapshotBatch.Sliced(store, state),
              samples,
              batches);
        });
  }

  private Progress readVersion1() {
    Decoder<SnapshotBatch> batch =
        in ->
            new SnapshotBatch.Stored(
                store, new StoredFile("../snapshots-" + in.readLong() + ".bin", null));
    return store.read(
        new StoredFile("../state.bin", null),
        ofVersion1(
            in ->
                new Progress(
                    new ObjectMapper().readerForMapOf(Object.class).readValue(in.readUTF()),
                    readFrame(in),
                    null,
                    readList(in, Sample::readFrom),
                    readList(in, batch))));
  }

  /** Such a file has no manifest, and ends with its own checksum. */
  private static <T> Decoder<T> ofVersion1(Decoder<T> content) {
    return raw -> {
      CRC32 crc = new CRC32();
      DataInputStream in = new DataInputStream(new CheckedInputStream(raw, crc));
      if (in.readLong() != MARK_OF_VERSION_1) throw new IllegalArgumentException();
      T value = content.read(in);
      if (raw.readInt() != (int) crc.getValue()) throw new IllegalArgumentException();
      return value;
    };
  }

  static <T> List<T> readList(DataInputStream in, Decoder<T> item) throws IOException {
    List<T> items = new ArrayList<>();
    for (int left = in.readInt(); left > 0; left--) items.add(item.read(in));
    return items;
  }

  private static void writeFrame(DataOutputStream out, Frame frame) throws IOException {
    out.writeLong(frame.step());
    writeDoubles(out, frame.values());
  }

  private static Frame readFrame(DataInputStream in) throws IOException {
    return new Frame(in.readLong(), readDoubles(in));
  }

  private BadInputException unusable(IOException cause) {
    return new BadInputException("Cannot use " + name + ": " + cause.getMessage() + ".", cause);
  }
}
