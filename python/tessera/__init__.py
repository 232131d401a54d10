"""Dense linear algebra and simulations on the CPU cores and GPUs of Spark's executors."""

from tessera import collectives, linalg, metrics, nbody
from tessera._combining import hstack, vstack, where
from tessera._factors import Lu, Pca, Qr, Svd
from tessera._jvm import jar_path
from tessera.errors import (
    BadInputError,
    CancelledError,
    NotFiniteError,
    NotPositiveDefiniteError,
    NotSymmetricError,
    NumericalError,
    SingularError,
    TesseraError,
)
from tessera.formula import Formula
from tessera.gaussian_process import CompressedCholesky, FitReport, GaussianProcess
from tessera.kernel import Kernel
from tessera.matrix import Cholesky, Eigenpairs, Matrix, MixedSolution
from tessera.session import Tessera, doctor
from tessera.table import Table

__all__ = [
    "BadInputError",
    "CancelledError",
    "Cholesky",
    "CompressedCholesky",
    "Eigenpairs",
    "FitReport",
    "Formula",
    "GaussianProcess",
    "Kernel",
    "Lu",
    "Matrix",
    "MixedSolution",
    "NotFiniteError",
    "NotPositiveDefiniteError",
    "NotSymmetricError",
    "NumericalError",
    "Pca",
    "Qr",
    "SingularError",
    "Svd",
    "Table",
    "Tessera",
    "TesseraError",
    "collectives",
    "doctor",
    "hstack",
    "jar_path",
    "linalg",
    "metrics",
    "nbody",
    "vstack",
    "where",
]
