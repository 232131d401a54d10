package dev.tessera.spark.internals;

import io.netty.channel.Channel;
import io.netty.channel.ChannelOption;
import io.netty.channel.epoll.Epoll;
import io.netty.channel.unix.IntegerUnixChannelOption;
import java.util.Set;

/**
 * Lets a connection's thread sleep until the bytes that it expects are in. Linux would otherwise
 * wake it for every packet or two, some ninety times for a tile of 8 MB.
 */
final class LowWaterMark {
  /** Netty sets the option only with epoll. Before Linux 6, a high mark could stall a socket. */
  static final boolean WORKS =
      Epoll.isAvailable()
          && Set.of("amd64", "aarch64").contains(System.getProperty("os.arch"))
          && !System.getProperty("os.version").matches("[0-5]\\..*");

  private static final ChannelOption<Integer> SO_RCVLOWAT =
      new IntegerUnixChannelOption("SO_RCVLOWAT", 1, 18);

  private final Channel channel;
  private int mark = 1;

  LowWaterMark(Channel channel) {
    this.channel = channel;
  }

  /** The peer must send that many without waiting for an answer. */
  void expect(int bytes) {
    int next = Math.max(1, bytes);
    if (WORKS && next != mark && channel.isActive()) channel.config().setOption(SO_RCVLOWAT, next);
    mark = next;
  }
}
