package dev.tessera.memory;

/** A GPU failed and has been dropped, with every value that only it held. */
public final class DeviceLostException extends ResourceException {
  private static final long serialVersionUID = 1L;

  public DeviceLostException(String message) {
    super(message);
  }
}
