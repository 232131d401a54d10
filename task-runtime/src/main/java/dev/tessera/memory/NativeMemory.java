package dev.tessera.memory;

import com.sun.jna.Native;
import com.sun.jna.Platform;
import com.sun.jna.Pointer;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Host memory outside the Java heap, and outside the JVM's limit on direct buffers. */
public final class NativeMemory implements Allocator {
  private static final long HUGE_PAGE = 2 << 20;

  private final Map<Long, Runnable> beforeUnmapping = new ConcurrentHashMap<>();

  /** A view, in native order, that is valid for as long as the memory is. */
  public static ByteBuffer view(long address, long bytes) {
    return new Pointer(address).getByteBuffer(0, bytes).order(ByteOrder.nativeOrder());
  }

  public static double doubleAt(long address) {
    return new Pointer(address).getDouble(0);
  }

  public static void move(long source, long target, long bytes) {
    view(target, bytes).put(view(source, bytes));
  }

  public static void zero(long address, long bytes) {
    new Pointer(address).clear(bytes);
  }

  @Override
  public long allocate(long bytes) {
    return isMapped(bytes) ? Linux.mapHugePages(bytes) : Native.malloc(bytes);
  }

  @Override
  public void free(long address, long bytes) {
    if (isMapped(bytes)) {
      Runnable action = beforeUnmapping.remove(address);
      if (action != null) action.run();
      Linux.munmap(address, bytes);
    } else {
      Native.free(address);
    }
  }

  void beforeUnmapping(long address, Runnable action) {
    beforeUnmapping.put(address, action);
  }

  /** Mapped tiles take far fewer page faults and TLB misses, and go back to the OS when freed. */
  static boolean isMapped(long bytes) {
    return bytes >= HUGE_PAGE && Platform.isLinux();
  }

  private static final class Linux {
    private static final int READ_AND_WRITE = 0x3;
    private static final int PRIVATE_AND_ANONYMOUS = 0x22;
    private static final int MADV_HUGEPAGE = 14;

    static {
      Native.register(Platform.C_LIBRARY_NAME);
    }

    static long mapHugePages(long bytes) {
      long address = mmap(0, bytes, READ_AND_WRITE, PRIVATE_AND_ANONYMOUS, -1, 0);
      if (address == -1) return 0;
      madvise(address, bytes, MADV_HUGEPAGE);
      return address;
    }

    static native long mmap(long at, long bytes, int protection, int flags, int file, long offset);

    static native void munmap(long address, long bytes);

    static native void madvise(long address, long bytes, int advice);
  }
}
