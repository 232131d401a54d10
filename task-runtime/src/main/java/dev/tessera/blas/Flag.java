package dev.tessera.blas;

/** An option of a BLAS or LAPACK routine, as each kind of library spells it. */
public enum Flag {
  PLAIN('N', 111, 0),
  TRANSPOSED('T', 112, 1),
  LOWER('L', 122, 0),
  UPPER('U', 121, 1),
  NON_UNIT('N', 131, 0),
  UNIT('U', 132, 1),
  LEFT('L', 141, 0),
  RIGHT('R', 142, 1),
  /** For LAPACK alone. */
  ALL('A', -1, -1);

  public final char letter;
  public final int cblas;
  public final int cublas;

  Flag(char letter, int cblas, int cublas) {
    this.letter = letter;
    this.cblas = cblas;
    this.cublas = cublas;
  }
}
